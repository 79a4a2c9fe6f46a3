/* A case's words in, and JSON out. This is both C and C++, and uses only stdio, which is quick to compile. */

static FILE* judgeport_result;
static long judgeport_line_start;

/* The next word with its newline, good until the next call. */
static inline char* judgeport_word(void) {
    static char* line;
    static size_t capacity;
    if (getline(&line, &capacity, stdin) < 0) abort();
    return line;
}

static inline long long judgeport_read_long(void) { return strtoll(judgeport_word(), NULL, 10); }
static inline int judgeport_read_int(void) { return (int)judgeport_read_long(); }
static inline bool judgeport_read_bool(void) { return judgeport_read_long() == 1; }
static inline double judgeport_read_float(void) { return strtod(judgeport_word(), NULL); }

/* False for a null. */
static inline bool judgeport_read_entry(int* value) {
    const char* word = judgeport_word();
    *value = (int)strtol(word, NULL, 10);
    return *word != 'n';
}

static inline int judgeport_digit(char hex) { return hex <= '9' ? hex - '0' : hex - 'a' + 10; }

/* Decodes a string over its own word. */
static inline char* judgeport_read_bytes(size_t* size) {
    char* bytes = judgeport_word();
    *size = 0;
    for (const char* hex = bytes + 1; *hex != '\n'; hex += 2) {
        bytes[(*size)++] = (char)(judgeport_digit(hex[0]) * 16 + judgeport_digit(hex[1]));
    }
    return bytes;
}

static inline char judgeport_read_char(void) {
    size_t size;
    return *judgeport_read_bytes(&size);
}

static inline void judgeport_put(const char* text) { fputs(text, judgeport_result); }
static inline void judgeport_write_long(long long value) { fprintf(judgeport_result, "%lld", value); }
static inline void judgeport_write_int(int value) { judgeport_write_long(value); }
static inline void judgeport_write_bool(bool value) { judgeport_put(value ? "true" : "false"); }

static inline void judgeport_write_float(double value) {
    if (value != value) judgeport_put("NaN");
    else if (value == INFINITY) judgeport_put("Infinity");
    else if (value == -INFINITY) judgeport_put("-Infinity");
    else fprintf(judgeport_result, "%.17g", value);
}

static inline void judgeport_write_bytes(const char* bytes, size_t size) {
    judgeport_put("\"");
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte < ' ' || byte == '"' || byte == '\\') fprintf(judgeport_result, "\\u%04x", byte);
        else fputc(byte, judgeport_result);
    }
    judgeport_put("\"");
}

static inline void judgeport_write_char(char value) { judgeport_write_bytes(&value, 1); }

/* Whole lines that were printed before a crash are kept. */
static inline void judgeport_start(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    judgeport_result = fopen("result.json", "w");
    if (!judgeport_result) abort();
}

static inline void judgeport_open_line(void) {
    judgeport_line_start = ftell(judgeport_result);
    judgeport_put("{");
}

static inline void judgeport_close_line(void) { judgeport_put("}\n"); }
static inline int judgeport_finish(void) { return fclose(judgeport_result) != 0; }

/* What was returned has no JSON, so this takes its place. No line after a mistake is read. */
static inline void judgeport_mistake(const char* mistake, const char* type) {
    if (judgeport_line_start) fseek(judgeport_result, judgeport_line_start, SEEK_SET);
    else judgeport_result = freopen("result.json", "w", judgeport_result);
    fprintf(judgeport_result, "{\"mistake\":\"%s\",\"type\":\"%s\"}\n", mistake, type);
    exit(judgeport_finish());
}

/* Brent's method on each path from the root: a cycle comes back to a marked node before the next is marked.
   `link` gives a node's first or second link. */
static inline void judgeport_refuse_cycle(const char* mistake, const void* root, const void* (*link)(const void*, int)) {
    struct Visit { const void *node, *marked; size_t depth; } visit = {root, NULL, 1}, *pending = NULL;
    size_t used = 0, capacity = 0;
    while (visit.node || used) {
        if (!visit.node) visit = pending[--used];
        if (visit.node == visit.marked) judgeport_mistake(mistake, "");
        if (!(visit.depth & (visit.depth - 1))) visit.marked = visit.node;
        visit.depth++;
        if (link(visit.node, 1)) {
            if (used == capacity) pending = (struct Visit*)realloc(pending, (capacity = 2 * used + 1) * sizeof visit);
            pending[used] = visit;
            pending[used++].node = link(visit.node, 1);
        }
        visit.node = link(visit.node, 0);
    }
    free(pending);
}
