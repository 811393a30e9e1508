// Takes the place of the suite's tm_porting_layer.h, which is for Arm.
#pragma once

#include <stdio.h>

#define TM_PORTING_LAYER_H
#define TM_CAUSE_INTERRUPT tm_cause_interrupt();

void tm_cause_interrupt(void);
void tm_on_interrupt(void (*handler)(void));
