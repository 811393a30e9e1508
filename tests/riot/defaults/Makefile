APPLICATION = defaults

USEMODULE += crypto

include $(RIOTBASE)/Makefile.include
