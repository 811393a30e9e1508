# Fulgurite's C library, without what RIOT has of its own: start-up, and picolibc's system calls.
VPATH = $(FULGURITE_PORT)/../src
SRC = $(filter-out stdin.c system.c,$(notdir $(wildcard $(VPATH)/*.c)))
ASSMSRC = $(filter-out start.S,$(notdir $(wildcard $(VPATH)/*.S)))

CFLAGS += -O2 -std=gnu11 -Wno-error -Wno-cast-align

include $(RIOTBASE)/Makefile.base
