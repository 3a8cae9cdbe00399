/*
 * A motor controller with two planted faults: a priority inversion and a leak. -DDEADLOCK adds a
 * third, and -DBAD_POINTER a fourth. At the end it prints its own measurements.
 */
#include "FreeRTOS.h"
#include "queue.h"
#include "semphr.h"
#include "task.h"

#define PERIOD_MS 50
#define CYCLES    50
#define TASKS     4

/* The first fault: a binary semaphore, unlike a mutex, lends no priority to its holder. */
static SemaphoreHandle_t bus;
static SemaphoreHandle_t flash, settings;
static QueueHandle_t samples;

static void work(uint32_t us)
{
	for (uint32_t left = us * 4; left; left--)
		__asm__ volatile("nop\n\tnop");
}

static void print_measurements(uint32_t missed, uint32_t period, uint32_t longest)
{
	TaskStatus_t tasks[TASKS];

	uxTaskGetSystemState(tasks, TASKS, NULL);
	fwtrace_flush();
	for (int i = 0; i < TASKS; i++)
		board_print_figure("ticks in ", tasks[i].pcTaskName, tasks[i].ulRunTimeCounter);
	board_print_figure("missed cycles", "", missed);
	board_print_figure("mean period", "", period);
	board_print_figure("longest response", "", longest);
}

static void control(void *parameter __attribute__((unused)))
{
	TickType_t wake = xTaskGetTickCount();
	uint32_t first = 0, start = 0, longest = 0, missed = 0;

	for (int cycle = 0; cycle < CYCLES; cycle++) {
		vTaskDelayUntil(&wake, PERIOD_MS);
		start = board_now();
		first = cycle ? first : start;
		board_feed_watchdog(2000);
		xSemaphoreTake(bus, portMAX_DELAY);
		work(1000);
		xSemaphoreGive(bus);
		fwtrace_value("rpm", 3000 - 2 * (cycle - 40) * (cycle - 40));
		xQueueSend(samples, &cycle, 0);
		missed += xTaskGetTickCount() - wake >= PERIOD_MS;
		if (board_now() - start > longest)
			longest = board_now() - start;
#ifdef DEADLOCK
		if (cycle == 5)
			vTaskDelay(PERIOD_MS * CYCLES * 10); /* no one feeds the watchdog now */
#endif
	}
	vTaskDelayUntil(&wake, PERIOD_MS);
	vTaskSuspendAll();
	print_measurements(missed, (start - first) / (CYCLES - 1), longest);
	board_exit();
}

__attribute__((noinline)) static void save_record(int sample)
{
	int *record = pvPortMalloc(56);

#ifdef BAD_POINTER
	if (sample == 5)
		record = (int *)0xdeadbee0;
#endif
	*record = sample;
	if (sample % 10 == 7)
		return; /* the second fault */
	vPortFree(record);
}

__attribute__((noinline)) static void erase_flash(void)
{
	xSemaphoreTake(flash, portMAX_DELAY);
	xSemaphoreTake(bus, portMAX_DELAY);
	work(51000);
	xSemaphoreGive(bus);
	xSemaphoreGive(flash);
}

#ifdef DEADLOCK
static void lock_both(SemaphoreHandle_t one, SemaphoreHandle_t other)
{
	xSemaphoreTake(one, portMAX_DELAY);
	vTaskDelay(400);
	xSemaphoreTake(other, portMAX_DELAY);
	work(1);
}
#endif

static void logger(void *parameter __attribute__((unused)))
{
	for (int sample; xQueueReceive(samples, &sample, portMAX_DELAY);) {
		save_record(sample);
		if (sample == 23)
			erase_flash();
#ifdef DEADLOCK
		lock_both(flash, settings);
#endif
	}
}

static void display(void *parameter __attribute__((unused)))
{
	TickType_t wake = xTaskGetTickCount();

	for (;;) {
		vTaskDelayUntil(&wake, 250);
		work(12000);
#ifdef DEADLOCK
		lock_both(settings, flash);
#endif
	}
}

int main(void)
{
	fwtrace_start(BOARD_HZ); /* before any task or object is created */
	bus = xSemaphoreCreateBinary();
	xSemaphoreGive(bus);
	flash = xSemaphoreCreateMutex();
	settings = xSemaphoreCreateMutex();
	samples = xQueueCreate(8, sizeof(int));
	vQueueAddToRegistry(bus, "bus");
	vQueueAddToRegistry(flash, "flash");
	vQueueAddToRegistry(settings, "settings");
	vQueueAddToRegistry(samples, "samples");
	xTaskCreate(control, "control", 512, NULL, 3, NULL);
	xTaskCreate(display, "display", 256, NULL, 2, NULL);
	xTaskCreate(logger, "logger", 256, NULL, 1, NULL);
	vTaskStartScheduler();
}
