/* The container's limit, read from made-up trees of cgroups. */
#include "base/memory_limit.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/container.h"
#include "toy_runtime.h"

/* Each @ in the text stands for the test's folder. */
static void write_file(const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", name);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(name, "w");
    assert_non_null(file);
    assert_non_null(getcwd(path, sizeof path));
    for (; *text; text++)
        *text == '@' ? fputs(path, file) : fputc(*text, file);
    fclose(file);
}

static void version_2_has_the_least_limit_of_all_ancestors(void **state)
{
    (void)state;
    write_file("two/cgroup", "0::/pods/web/app\n");
    write_file("two/mountinfo", "1 0 0:1 / / rw - ext4 /dev/a rw\n"
                                "2 1 0:2 / @/two/my\\040tree rw shared:4 - cgroup2 cgroup2 rw\n");
    write_file("two/memory.max", "1\n");
    write_file("two/my tree/pods/web/app/memory.max", "max\n");
    assert_int_equal(sl_memory_limit_read("two"), 0);
    write_file("two/my tree/pods/web/memory.max", "900000\n");
    write_file("two/my tree/pods/memory.max", "500000\n");
    assert_int_equal(sl_memory_limit_read("two"), 500000);
}

static void a_container_sees_its_own_group_as_the_root(void **state)
{
    (void)state;
    write_file("own/cgroup", "0::/\n");
    write_file("own/mountinfo", "2 1 0:2 / @/own/tree rw - cgroup2 cgroup2 rw\n");
    write_file("own/tree/memory.max", "700000\n");
    assert_int_equal(sl_memory_limit_read("own"), 700000);
}

static void version_1_counts_where_it_has_the_controller(void **state)
{
    (void)state;
    write_file("one/cgroup", "5:cpu:/other\n4:blkio,memory:/docker/abc/job\n0::/\n");
    write_file("one/mountinfo", "2 1 0:2 / @/one/unified rw - cgroup2 cgroup2 rw\n"
                                "3 1 0:3 / @/one/cpu rw - cgroup cgroup rw,cpu\n"
                                "4 1 0:4 /docker/ab @/one/cpu rw - cgroup cgroup rw,memory\n"
                                "5 1 0:4 /docker/abc @/one/tree rw - cgroup cgroup rw,memory\n");
    write_file("one/unified/memory.max", "1\n");
    write_file("one/tree/memory.limit_in_bytes", "9223372036854771712\n");
    assert_int_equal(sl_memory_limit_read("one"), 0);
    write_file("one/tree/job/memory.limit_in_bytes", "800000\n");
    assert_int_equal(sl_memory_limit_read("one"), 800000);
    write_file("one/tree/memory.stat", "cache 5\nhierarchical_memory_limit 600000\n");
    assert_int_equal(sl_memory_limit_read("one"), 600000);
}

static uint64_t read_use(const char *process)
{
    static sl_container container;
    sl_memory_limit_find(process, &container.limit);
    uint64_t used = sl_container_used_bytes(&container);
    sl_container_close(&container);
    return used;
}

static void the_use_is_of_the_group_with_the_limit_and_without_cached_files(void **state)
{
    (void)state;
    write_file("use/cgroup", "0::/pod/app\n");
    write_file("use/mountinfo", "2 1 0:2 / @/use/tree rw - cgroup2 cgroup2 rw\n");
    write_file("use/tree/pod/app/memory.max", "900000\n");
    write_file("use/tree/pod/app/memory.current", "1000\n");
    write_file("use/tree/pod/memory.max", "900000\n");
    write_file("use/tree/pod/memory.current", "800000\n");
    assert_int_equal(read_use("use"), 0);
    write_file("use/tree/pod/memory.stat",
               "anon 400000\nfile 350000\nshmem 50000\ninactive_file 200000\nactive_file 100000\n");
    assert_int_equal(read_use("use"), 500000);
}

static void there_is_none_without_cgroups(void **state)
{
    (void)state;
    assert_int_equal(sl_memory_limit_read("missing"), 0);
    write_file("odd/cgroup", "nonsense\n0::/a\n");
    write_file("odd/mountinfo", "1 - cgroup2 \n");
    assert_int_equal(sl_memory_limit_read("odd"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOY_TEST(version_2_has_the_least_limit_of_all_ancestors),
        TOY_TEST(a_container_sees_its_own_group_as_the_root),
        TOY_TEST(version_1_counts_where_it_has_the_controller),
        TOY_TEST(the_use_is_of_the_group_with_the_limit_and_without_cached_files),
        TOY_TEST(there_is_none_without_cgroups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
