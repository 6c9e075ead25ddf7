// The imports of the ABI for a native mapper in C or Rust. See bench/native.go.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static uint64_t emitted;

int32_t mr_host_read_(char *buffer, size_t capacity) {
    uint32_t size;
    if (read(0, &size, sizeof size) != sizeof size)
        return write(1, &emitted, sizeof emitted) == sizeof emitted ? 0 : (exit(1), 0);
    return (int32_t)read(0, buffer, size < capacity ? size : capacity);
}

void mr_host_emit_(const char *frames, size_t size) {
    __asm__ volatile("" : : "r"(frames) : "memory");
    emitted += size;
}

int32_t mr_host_param_(const char *name, size_t name_size, char *buffer, size_t capacity) {
    if (capacity >= 3)
        memcpy(buffer, "map", 3);
    return 3;
}

void mr_host_count_(const char *name, size_t size, int64_t delta) {}
void mr_host_log_(const char *line, size_t size) {}
void mr_host_reject_(uint64_t mark, const char *reason, size_t size) { exit(1); }
void mr_host_fail_(const char *message, size_t size) { exit(1); }
