APPLICATION = kernel

USEMODULE += crypto_aes_128 crypto_aes_192 crypto_aes_256 stdin ztimer_msec ztimer_usec
DEVELHELP = 1

include $(RIOTBASE)/Makefile.include
