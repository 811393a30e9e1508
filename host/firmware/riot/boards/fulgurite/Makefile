MODULE = board

include $(RIOTBASE)/Makefile.base
