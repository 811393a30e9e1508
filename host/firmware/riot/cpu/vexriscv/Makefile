MODULE = cpu
DIRS = periph $(RIOTBASE)/cpu/riscv_common

CFLAGS += -include common_options.h

include $(RIOTBASE)/Makefile.base
