AC_PREREQ([2.69])
AC_INIT([sjtop], [1.0.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_SEARCH_LIBS([llround], [m])

SJTOP_COMPILER_FLAGS
SJTOP_CURSES
SJTOP_SLURM
SJTOP_GETTEXT
SJTOP_JOBSTATS
SJTOP_LIBRARY([DL_LIBS], [dlopen], [dl])
SJTOP_LIBRARY([CMOCKA_LIBS], [_cmocka_run_group_tests], [cmocka])
have_cmocka=no
AS_IF([test "$CMOCKA_LIBS"], [have_cmocka=yes])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_CONFIG_FILES([Makefile sjtop.spec:data/sjtop.spec.in])
AC_OUTPUT

AS_ECHO(["
  sjtop $PACKAGE_VERSION

  prefix:        $prefix
  compiler:      $CC
  ncursesw:      $CURSES_LIBS
  libslurm:      $slurm_summary
  translations:  $gettext_summary
  Jobstats:      $have_jobstats (zlib and Jansson)
  unit tests:    $have_cmocka (cmocka)
"])
