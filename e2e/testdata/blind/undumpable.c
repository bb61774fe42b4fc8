/* Listens on $PORT, and keeps its own user from looking into it, as ssh-agent does. */
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

int main(void) {
    prctl(PR_SET_DUMPABLE, 0);
    struct sockaddr_in loopback = {.sin_family = AF_INET, .sin_port = htons(atoi(getenv("PORT")))};
    loopback.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(fd, (struct sockaddr *)&loopback, sizeof loopback) != 0 || listen(fd, 1) != 0) return 1;
    write(STDOUT_FILENO, "ready\n", 6);
    for (;;) close(accept(fd, NULL, NULL));
}
