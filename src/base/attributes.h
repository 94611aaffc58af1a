// Compiler hints, spelled once.
#pragma once

#if defined(__GNUC__)
#define MIL_PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))
#define MIL_COLD __attribute__((cold))
#define MIL_NEVER_NULL __attribute__((returns_nonnull))
#define MIL_PREFETCH(address) __builtin_prefetch(address)
#else
#define MIL_PRINTF(format_index, first)
#define MIL_COLD
#define MIL_NEVER_NULL
#define MIL_PREFETCH(address) ((void)(address))
#endif

enum { MIL_CACHE_LINE = 64 };

#define MIL_COUNT(array) (sizeof(array) / sizeof((array)[0]))
