/* Arguments and results travel in the FPU's registers, across the hooks. */
#include "main.h"

static float Filter_Step(float average, float sample)
{
	return average + (sample - average) * 0.5f;
}

float Filter_Run(unsigned int samples)
{
	float average = 0;

	while (samples--)
		average = Filter_Step(average, 1024.0f);
	return average;
}
