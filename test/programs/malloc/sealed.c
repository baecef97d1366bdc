/* Preloaded, it refuses to make a library's pages writable, as a strict security policy does. */
#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

int mprotect(void *address, size_t size, int protection) /* NOLINT(readability-*) */
{
    Dl_info library;
    if (!(protection & PROT_WRITE) || !dladdr(address, &library))
        return (int)syscall(SYS_mprotect, address, size, protection);
    errno = EACCES;
    return -1;
}
