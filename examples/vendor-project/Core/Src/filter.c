/* Arguments and results are passed in FPU registers, which must survive the trace hooks. */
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
