/* Preloaded by scripts/cluster, so that a Slurm program that would listen on every address listens
 * on loopback alone. */
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Jobs inherit srun's environment, and must run as they would anywhere else. */
__attribute__((constructor)) static void hide_from_children(void)
{
    unsetenv("LD_PRELOAD");
}

static int bind_to_loopback(int fd, const struct sockaddr *address, socklen_t length)
{
    struct sockaddr_in inet;
    if (length < sizeof inet || address->sa_family != AF_INET)
        return (int)syscall(SYS_bind, fd, address, length);
    memcpy(&inet, address, sizeof inet);
    if (inet.sin_addr.s_addr == htonl(INADDR_ANY))
        inet.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return (int)syscall(SYS_bind, fd, &inet, sizeof inet);
}

/* An alias, because glibc's own prototype changes with the feature macros. */
extern __typeof__(bind_to_loopback) replacement __asm__("bind") __attribute__((alias("bind_to_loopback")));
