dnl The checks behind configure.ac. They need neither pkg-config nor gettext's macros, which login nodes often lack.

dnl SJTOP_LIBRARY(VARIABLE, FUNCTION, LIBRARIES): what to link for FUNCTION, kept out of LIBS.
AC_DEFUN([SJTOP_LIBRARY], [
  sjtop_libs=$LIBS
  AC_SEARCH_LIBS([$2], [$3], [AS_IF([test "$ac_cv_search_$2" != "none required"], [$1=$ac_cv_search_$2])])
  LIBS=$sjtop_libs
  AC_SUBST([$1])
])

dnl SJTOP_TRY_FLAGS(VARIABLE, FLAGS): adds each flag that the compiler and linker take without complaint.
AC_DEFUN([SJTOP_TRY_FLAGS], [
  for sjtop_flag in m4_normalize([$2]); do
    sjtop_cflags=$CFLAGS
    CFLAGS="$CFLAGS $$1 -Werror $sjtop_flag"
    AC_MSG_CHECKING([whether $CC takes $sjtop_flag])
    AC_LINK_IFELSE([AC_LANG_SOURCE([[#include <stdio.h>
int main(void) { return puts("") < 0; }]])],
      [$1="$$1 $sjtop_flag"; AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
    CFLAGS=$sjtop_cflags
  done
  AC_SUBST([$1])
])

AC_DEFUN([SJTOP_COMPILER_FLAGS], [
  AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
  AC_ARG_ENABLE([sanitize], [AS_HELP_STRING([--enable-sanitize], [build with AddressSanitizer and UBSan])])
  SJTOP_TRY_FLAGS([WARN_CFLAGS], [-std=c11 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
    -Wmissing-prototypes -Wwrite-strings -Wvla -Wundef -Wformat-security -Wno-format-truncation])
  AS_IF([test "$enable_werror" = yes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
  SJTOP_TRY_FLAGS([HARDEN_CFLAGS], [-fPIE -fstack-protector-strong -fstack-clash-protection -fcf-protection])
  AS_IF([test "$enable_sanitize" = yes],
    [HARDEN_CFLAGS="$HARDEN_CFLAGS -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"],
    [SJTOP_TRY_FLAGS([HARDEN_CFLAGS], [-D_FORTIFY_SOURCE=2])])
  SJTOP_TRY_FLAGS([HARDEN_LDFLAGS], [-Wl,-z,relro -Wl,-z,now -Wl,-z,noexecstack -Wl,--as-needed])
  SJTOP_TRY_FLAGS([PIE_LDFLAGS], ["-fPIE -pie"])
])

AC_DEFUN([SJTOP_CURSES], [
  AC_CHECK_HEADERS([ncursesw/curses.h curses.h], [sjtop_curses=yes; break])
  SJTOP_LIBRARY([CURSES_LIBS], [wadd_wch], [ncursesw])
  AS_IF([test -z "$sjtop_curses" || test -z "$CURSES_LIBS"],
    [AC_MSG_ERROR([ncursesw is missing: install libncurses-dev (Debian) or ncurses-devel (RHEL), or load its module])])
  sjtop_curses_libs=$LIBS
  LIBS="$CURSES_LIBS $LIBS"
  SJTOP_LIBRARY([TINFO_LIBS], [cbreak], [tinfow tinfo])
  LIBS=$sjtop_curses_libs
  CURSES_LIBS="$CURSES_LIBS $TINFO_LIBS"
])

dnl Slurm has no dependable pkg-config file, so look in the given prefix, beside squeue, then in the default places.
AC_DEFUN([SJTOP_SLURM], [
  AC_ARG_WITH([slurm],
    [AS_HELP_STRING([--with-slurm=PREFIX], [use the libslurm under PREFIX; --without-slurm uses Slurm's commands alone])])
  AS_CASE([$with_slurm],
    [no], [sjtop_prefixes=],
    [yes|""], [
      AC_PATH_PROG([SQUEUE], [squeue], [/usr/bin/squeue])
      sjtop_prefixes="$(dirname "$(dirname "$(readlink -f "$SQUEUE")")") /usr"],
    [sjtop_prefixes=$with_slurm])
  have_slurm=no
  slurm_summary="no; sjtop will use squeue, sinfo and scontrol"
  sjtop_cppflags=$CPPFLAGS
  sjtop_libs=$LIBS
  for sjtop_prefix in $sjtop_prefixes; do
    AC_MSG_CHECKING([for libslurm under $sjtop_prefix])
    SLURM_CPPFLAGS=
    SLURM_LIBS=-lslurm
    AS_IF([test "$sjtop_prefix" != /usr], [
      SLURM_CPPFLAGS="-isystem $sjtop_prefix/include"
      for sjtop_dir in "$sjtop_prefix/lib64" "$sjtop_prefix/lib" "$sjtop_prefix"/lib/*-linux-gnu; do
        AS_IF([test -f "$sjtop_dir/libslurm.so"], [SLURM_LIBS="-L$sjtop_dir -Wl,-rpath,$sjtop_dir -lslurm"; break])
      done])
    CPPFLAGS="$sjtop_cppflags $SLURM_CPPFLAGS"
    LIBS="$SLURM_LIBS $sjtop_libs"
    AS_IF([test "$sjtop_prefix" = /usr || test -f "$sjtop_prefix/include/slurm/slurm.h"],
      [AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <slurm/slurm.h>]], [[slurm_init(0);]])], [have_slurm=yes])])
    AC_MSG_RESULT([$have_slurm])
    AS_IF([test "$have_slurm" = yes], [
      AC_COMPUTE_INT([sjtop_version], [SLURM_VERSION_NUMBER], [#include <slurm/slurm.h>])
      slurm_summary=$(printf '%d.%02d, under %s' $((sjtop_version >> 16)) $((sjtop_version >> 8 & 255)) "$sjtop_prefix")
      break])
  done
  CPPFLAGS=$sjtop_cppflags
  LIBS=$sjtop_libs
  AS_IF([test "$have_slurm" = no && test "${with_slurm:-no}" != no],
    [AC_MSG_ERROR([no slurm/slurm.h and libslurm (20.11 or later) under $sjtop_prefixes: give Slurm's prefix, or --without-slurm])])
  SLURM_LIBS="$SLURM_LIBS -pthread \$(DL_LIBS)"
  AC_SUBST([SLURM_CPPFLAGS])
  AC_SUBST([SLURM_LIBS])
  AM_CONDITIONAL([HAVE_SLURM], [test "$have_slurm" = yes])
])

dnl They go in LIBS. With --as-needed, the helpers that call neither do not depend on them.
AC_DEFUN([SJTOP_JOBSTATS], [
  AC_ARG_WITH([jobstats], [AS_HELP_STRING([--without-jobstats], [do not read Jobstats' figures, which takes zlib and Jansson])])
  have_jobstats=no
  AS_IF([test "$with_jobstats" != no], [
    sjtop_libs=$LIBS
    LIBS="-ljansson -lz $LIBS"
    AC_MSG_CHECKING([for zlib and Jansson])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <jansson.h>
#include <zlib.h>]], [[return !zlibVersion() || !json_loads("", JSON_DECODE_INT_AS_REAL, 0);]])],
      [have_jobstats=yes], [LIBS=$sjtop_libs])
    AC_MSG_RESULT([$have_jobstats])])
  AS_IF([test "$have_jobstats" = yes], [AC_DEFINE([HAVE_JOBSTATS], [1], [Read Jobstats' figures.])],
    [test "$with_jobstats" = yes], [AC_MSG_ERROR([zlib or Jansson is missing: install zlib1g-dev and libjansson-dev (Debian), or zlib-devel and jansson-devel (RHEL)])])
])

AC_DEFUN([SJTOP_GETTEXT], [
  AC_ARG_ENABLE([nls], [AS_HELP_STRING([--disable-nls], [build without translations])])
  have_gettext=no
  gettext_summary="no; messages stay in English"
  AS_IF([test "$enable_nls" != no], [
    AC_PATH_PROG([MSGFMT], [msgfmt])
    AS_IF([test -x "$MSGFMT"],
      [AC_CHECK_HEADER([libintl.h], [AC_SEARCH_LIBS([ngettext], [intl], [have_gettext=yes])])])])
  AS_IF([test "$have_gettext" = yes], [
    gettext_summary="Spanish"
    AC_DEFINE([ENABLE_NLS], [1], [Translate messages through gettext.])])
  AM_CONDITIONAL([HAVE_GETTEXT], [test "$have_gettext" = yes])
])
