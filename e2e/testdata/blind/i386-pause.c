/* Waits for a signal by the 32-bit call 29, which is shmget to a 64-bit reader. */
void _start(void) {
    for (;;) __asm__ volatile("int $0x80" : : "a"(29));
}
