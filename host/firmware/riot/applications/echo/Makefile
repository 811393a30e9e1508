APPLICATION = echo

USEMODULE += secure_echo ps shell shell_cmds_default

include $(RIOTBASE)/Makefile.include
