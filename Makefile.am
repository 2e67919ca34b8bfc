ACLOCAL_AMFLAGS = -I m4
ARFLAGS = cr

AM_CPPFLAGS = -include config.h -I$(srcdir)/src \
	-DSJTOP_BINDIR='"$(bindir)"' -DSJTOP_PKGLIBEXECDIR='"$(pkglibexecdir)"' \
	-DSJTOP_SYSCONFDIR='"$(sysconfdir)"' -DSJTOP_LOCALEDIR='"$(localedir)"'
AM_CFLAGS = $(WARN_CFLAGS) $(HARDEN_CFLAGS)
AM_LDFLAGS = $(HARDEN_LDFLAGS) $(PIE_LDFLAGS)

# libsjtop.a is everything below the screen. Each program takes from an archive only what it calls.
noinst_LIBRARIES = libsjtop.a libprobe.a
libsjtop_a_SOURCES =
libprobe_a_SOURCES =

bin_PROGRAMS = sjtop
sjtop_SOURCES =
sjtop_LDADD = libsjtop.a $(CURSES_LIBS)

pkglibexec_PROGRAMS = sjtop-probe
sjtop_probe_SOURCES = src/probe/main.c
sjtop_probe_LDADD = libprobe.a libsjtop.a $(DL_LIBS)

if HAVE_SLURM
pkglibexec_PROGRAMS += sjtop-slurm
endif
sjtop_slurm_SOURCES =
sjtop_slurm_CPPFLAGS = $(AM_CPPFLAGS) $(SLURM_CPPFLAGS)
sjtop_slurm_LDADD = libsjtop.a $(SLURM_LIBS)

EXTRA_DIST = .clang-format .clang-tidy scripts data/demo src/util/keys
CLEANFILES =

include mk/sources.am
include mk/tests.am
include mk/package.am
