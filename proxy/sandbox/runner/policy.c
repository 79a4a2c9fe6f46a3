/* Seccomp: the server's rules are compiled once. The runner loads the first two filters, which all that it
 * starts inherits, and each program loads one of the others on top. */
#include "runner.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SHARED_FILTERS 2

static struct sock_fprog filters[COUNT((struct setup){0}.filters)];
static uint64_t filter_count;

static void check(int result, const char *what)
{
    errno = -result;
    if (result < 0)
        die("seccomp: %s", what);
}

static void add_rule(scmp_filter_ctx context, struct rule rule)
{
    struct scmp_arg_cmp conditions[COUNT(rule.conditions)];
    for (uint64_t i = 0; i < rule.condition_count; i++) {
        const uint64_t *numbers = rule.conditions[i];
        conditions[i] = (struct scmp_arg_cmp){numbers[0], numbers[1], numbers[2], numbers[3]};
    }
    int number = seccomp_syscall_resolve_name(rule.call);
    if (number == __NR_SCMP_ERROR)
        check(-ENOSYS, rule.call);
    if (number >= 0) /* a negative number is a call that only other architectures have */
        check(seccomp_rule_add_array(context, rule.action, number, rule.condition_count, conditions), rule.call);
}

static struct sock_fprog compile(struct filter filter)
{
    scmp_filter_ctx context = seccomp_init(filter.default_action);
    if (!context)
        check(-EINVAL, "the default action");
    check(seccomp_attr_set(context, SCMP_FLTATR_ACT_BADARCH, filter.other_abis_action), "other ABIs");
    check(seccomp_attr_set(context, SCMP_FLTATR_CTL_OPTIMIZE, 2), "sorting as a tree");
    while (filter.rules.left)
        add_rule(context, read_rule(&filter.rules));

    int fd = must(memfd_create("filter", 0));
    check(seccomp_export_bpf(context, fd), "compiling");
    struct bytes code = map_file(fd);
    close(fd);
    seccomp_release(context);
    return (struct sock_fprog){code.size / sizeof(struct sock_filter), (void *)code.data};
}

void policy_compile(const struct setup *setup)
{
    filter_count = setup->filter_count;
    for (uint64_t i = 0; i < filter_count; i++)
        filters[i] = compile(setup->filters[i]);
}

static bool load(uint64_t filter)
{
    errno = EINVAL;
    return filter < filter_count && !syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filters[filter]);
}

void policy_confine_runner(void)
{
    for (uint64_t filter = 0; filter < SHARED_FILTERS; filter++)
        if (!load(filter))
            die("seccomp: loading a shared filter");
}

bool policy_apply(uint64_t profile)
{
    return profile >= SHARED_FILTERS && load(profile);
}
