include $(RIOTMAKE)/periph.mk
