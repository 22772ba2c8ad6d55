#ifndef INGOT_RUNTIME_SYSTEM_CGROUP_H
#define INGOT_RUNTIME_SYSTEM_CGROUP_H

#include <stddef.h>

/// How many processors the process's CPU quota is worth, rounded up. `SIZE_MAX` if it has none.
size_t cgroupProcessors(void);

#endif
