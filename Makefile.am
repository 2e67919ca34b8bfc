ACLOCAL_AMFLAGS = -I m4
ARFLAGS = cr

AM_CPPFLAGS = -include config.h -I$(srcdir)/src \
	-DSJTOP_BINDIR='"$(bindir)"' -DSJTOP_PKGLIBEXECDIR='"$(pkglibexecdir)"' \
	-DSJTOP_SYSCONFDIR='"$(sysconfdir)"' -DSJTOP_LOCALEDIR='"$(localedir)"'
AM_CFLAGS = $(WARN_CFLAGS) $(HARDEN_CFLAGS)
AM_LDFLAGS = $(HARDEN_LDFLAGS) $(PIE_LDFLAGS)

# Everything below the screen. Each program takes from the archive only what it calls.
noinst_LIBRARIES = libsjtop.a
libsjtop_a_SOURCES =

bin_PROGRAMS = sjtop
sjtop_SOURCES =
sjtop_LDADD = libsjtop.a $(CURSES_LIBS)

pkglibexec_PROGRAMS =
sjtop_slurm_SOURCES =
sjtop_slurm_CPPFLAGS = $(AM_CPPFLAGS) $(SLURM_CPPFLAGS)
sjtop_slurm_LDADD = libsjtop.a $(SLURM_LIBS)
if HAVE_SLURM
pkglibexec_PROGRAMS += sjtop-slurm
endif

# A unit test is tests/unit/NAME.c.
UNIT_TESTS =
LDADD = libsjtop.a $(CMOCKA_LIBS)
check_PROGRAMS =
if HAVE_CMOCKA
check_PROGRAMS += $(UNIT_TESTS)
TESTS = $(UNIT_TESTS)
endif
AM_TESTS_ENVIRONMENT = export SJTOP_SRCDIR='$(abs_srcdir)';

EXTRA_PROGRAMS =
BENCH_HELPERS =
EXTRA_DIST = .clang-format .clang-tidy pytest.ini scripts data/demo src/util/keys tests/cluster tests/vm tests/workload
CLEANFILES = $(EXTRA_PROGRAMS)

include mk/core.am
include mk/accounting.am
include mk/live.am
include mk/queue.am
include mk/history.am
include mk/package.am
