# The user's copy of the tests, unchanged. Each tm_main takes the name of its file.
VPATH = $(THREAD_METRIC)
SRC = $(notdir $(wildcard $(VPATH)/tm_*_test.c))

# GCC would keep the basic test's counter in a register for ever.
CFLAGS += -w -fno-tree-loop-im -include port.h -Dtm_main=$(basename $(@F))

include $(RIOTBASE)/Makefile.base
