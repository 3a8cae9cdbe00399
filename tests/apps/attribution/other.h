#pragma once

extern volatile int total;

void in_other_file(void);
