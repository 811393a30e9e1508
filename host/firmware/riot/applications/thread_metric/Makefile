# THREAD_METRIC names the folder with the suite's tm_*_test.c.
APPLICATION = thread_metric

USEMODULE += core_mbox memarray secure_echo sema ztimer_usec
DIRS += tm_tests
USEMODULE += tm_tests

# The suite's 16 priorities lie below those of the network.
CFLAGS += -DSCHED_PRIO_LEVELS=32
INCLUDES += -I$(CURDIR) -idirafter $(THREAD_METRIC)
CFLAGS_OPT = -O2

include $(RIOTBASE)/Makefile.include
