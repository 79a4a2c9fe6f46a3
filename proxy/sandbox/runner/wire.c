/* Parsing the server's messages. */
#include "runner.h"

#include <stdlib.h>
#include <string.h>

struct reader reader_of(struct bytes bytes)
{
    return (struct reader){bytes.data, bytes.size, false};
}

static struct bytes take(struct reader *reader, uint64_t size)
{
    if (size > reader->left) {
        *reader = (struct reader){"", 0, true};
        size = 0;
    }
    struct bytes taken = {reader->at, size};
    reader->at += size;
    reader->left -= size;
    return taken;
}

void read_into(struct reader *reader, void *numbers, size_t size)
{
    struct bytes taken = take(reader, size);
    memcpy(memset(numbers, 0, size), taken.data, taken.size);
}

uint64_t read_number(struct reader *reader)
{
    uint64_t number;
    read_into(reader, &number, sizeof number);
    return number;
}

struct bytes read_bytes(struct reader *reader)
{
    return take(reader, read_number(reader));
}

const char *read_text(struct reader *reader)
{
    struct bytes text = read_bytes(reader);
    if (text.size && !text.data[text.size - 1])
        return text.data;
    reader->broken = true;
    return "";
}

static uint64_t read_count(struct reader *reader, uint64_t most)
{
    uint64_t count = read_number(reader);
    reader->broken |= count > most;
    return count > most ? 0 : count;
}

char **read_texts(struct reader *reader)
{
    uint64_t count = read_count(reader, reader->left / sizeof count);
    char **texts = calloc(count + 1, sizeof *texts);
    if (!texts)
        die("calloc");
    for (uint64_t i = 0; i < count; i++)
        texts[i] = (char *)read_text(reader);
    return texts;
}

bool header_valid(struct header header)
{
    return header.length <= MAX_COMMAND_BYTES && header.plan < MAX_PLANS;
}

struct rule read_rule(struct reader *rules)
{
    struct rule rule = {.call = read_text(rules)};
    rule.action = read_number(rules);
    rule.condition_count = read_count(rules, COUNT(rule.conditions));
    read_into(rules, rule.conditions, rule.condition_count * sizeof *rule.conditions);
    return rule;
}

static struct filter read_filter(struct reader *body)
{
    struct filter filter;
    filter.default_action = read_number(body);
    filter.other_abis_action = read_number(body);
    uint64_t count = read_number(body);
    for (filter.rules = *body; count && !body->broken; count--)
        read_rule(body);
    filter.rules.left -= body->left;
    return filter;
}

struct setup read_setup(struct reader *body)
{
    struct setup setup = {0};
    read_into(body, &setup.configuration, sizeof setup.configuration);
    setup.filter_count = read_count(body, COUNT(setup.filters));
    for (uint64_t i = 0; i < setup.filter_count; i++)
        setup.filters[i] = read_filter(body);
    if (!setup.configuration.is_sandbox) {
        read_into(body, &setup.hosting, sizeof setup.hosting);
        setup.masked_paths = read_texts(body);
        setup.kept_mounts = read_texts(body);
    }
    return setup;
}

struct script script_of(struct bytes bytes)
{
    struct script script = {reader_of(bytes), bytes.data, 0};
    script.tags = read_number(&script.reader);
    script.reader.broken |= script.tags > MAX_TAGS;
    return script;
}

struct operation read_operation(struct script *script)
{
    struct operation operation = {.offset = script->reader.at - script->start};
    operation.kind = read_number(&script->reader);
    operation.tag = read_number(&script->reader);
    operation.body = reader_of(read_bytes(&script->reader));
    script->reader.broken |= operation.tag >= script->tags;
    return operation;
}

struct task read_task(struct reader *body)
{
    struct task task;
    read_into(body, &task.settings, sizeof task.settings);
    task.directory = read_text(body);
    task.candidates = read_texts(body);
    task.argv = read_texts(body);
    task.environment = read_texts(body);
    task.input = read_bytes(body);
    return task;
}

struct bytes read_order(struct reader *body, struct order *order)
{
    read_into(body, order, sizeof *order);
    return take(body, body->left);
}

struct archive_entry read_entry(struct reader *archive)
{
    struct archive_entry entry;
    entry.mode = read_number(archive);
    entry.mtime_ns = read_number(archive);
    entry.path = read_text(archive);
    entry.content = read_bytes(archive);
    return entry;
}
