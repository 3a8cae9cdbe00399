/* Replaces the example's main.c: a notification, an inherited priority and tickless sleep. */
#include "FreeRTOS.h"
#include "semphr.h"
#include "task.h"

static SemaphoreHandle_t lock;
static TaskHandle_t waiter;

static void high(void *unused)
{
	(void)unused;
	ulTaskNotifyTake(pdTRUE, portMAX_DELAY);

	uint32_t start = board_now();

	xSemaphoreTake(lock, portMAX_DELAY);

	uint32_t waited = board_now() - start;

	xSemaphoreGive(lock);
	xTaskNotifyWait(0, 0, NULL, 300); /* times out */
	fwtrace_flush();
	board_print_figure("waited", "", waited);
	board_exit();
}

static void low(void *unused)
{
	(void)unused;
	xSemaphoreTake(lock, portMAX_DELAY);
	vTaskDelay(200);
	xTaskNotifyGive(waiter);
	vTaskDelay(100);
	xSemaphoreGive(lock);
	vTaskDelay(1000);
}

int main(void)
{
	fwtrace_start(BOARD_HZ);
	lock = xSemaphoreCreateMutex();
	vQueueAddToRegistry(lock, "lock");
	xTaskCreate(high, "high", 512, NULL, 3, &waiter);
	xTaskCreate(low, "low", 256, NULL, 1, NULL);
	vTaskStartScheduler();
}
