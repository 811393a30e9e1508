// The options that picolibc is built with. Another toolchain's picolibc brings its own.
#pragma once

#define __PICOLIBC__ 1
#define __PICOLIBC_MINOR__ 7
#define __PICOLIBC_PATCHLEVEL__ 9
#define __PICOLIBC_VERSION__ "1.7.9"

#define TINY_STDIO
#define FORMAT_DEFAULT_DOUBLE
#define _IO_FLOAT_EXACT
#define _WANT_IO_C99_FORMATS
#define _WANT_IO_LONG_LONG

#define _WANT_MATH_ERRNO
#define __OBSOLETE_MATH_FLOAT 1  // the newer functions compute in double, from large tables
#define __OBSOLETE_MATH_DOUBLE 1

#define _NANO_MALLOC
#define _RETARGETABLE_LOCKING
#define _PICO_EXIT
#define _LITE_EXIT
#define _HAVE_INITFINI_ARRAY
#define NEWLIB_TLS
#define PICOLIBC_TLS
#define _MB_LEN_MAX 1
#define _ELIX_LEVEL 4

// What Clang has.
#define _HAVE_ALIAS_ATTRIBUTE
#define _HAVE_ALLOC_SIZE
#define _HAVE_ATTRIBUTE_ALWAYS_INLINE
#define _HAVE_BUILTIN_ALLOCA
#define _HAVE_BUILTIN_EXPECT
#define _HAVE_BUILTIN_MUL_OVERFLOW
#define _HAVE_FORMAT_ATTRIBUTE
#define _HAVE_LONG_DOUBLE
#define _HAVE_WEAK_ATTRIBUTE
