/* Static objects, virtual calls, the heap, a container, and the platform's headers, from C++. */
#include <stdio.h>
#ifdef __arm__
#include <vector>
#endif

#include "platform/clock.h"
#include "platform/console.h"
#include "platform/hooks.h"
#include "platform/memory.h"
#include "platform/power.h"
#include "platform/tick.h"

struct Shape {
	virtual ~Shape() = default;
	virtual int area() const = 0;
};

struct Square : Shape {
	explicit Square(int length) : side(length)
	{
	}
	__attribute__((noipa)) int area() const override
	{
		return side * side;
	}
	int side;
};

static struct Announcer {
	Announcer()
	{
		console_print("constructed\n");
	}
	~Announcer()
	{
		console_print("destroyed\n");
	}
} announcer;

static void hook()
{
	console_print("hook\n");
}
HOOK_BEFORE_MAIN(50, hook);

int main()
{
#ifdef __arm__
	std::vector<Shape *> shapes(3);
#else
	Shape *shapes[3];
#endif
	int side = 2, total = 0;

	for (Shape *&shape : shapes)
		shape = new Square(side++);
	for (Shape *shape : shapes) {
		total += shape->area();
		delete shape;
	}
	clock_delay_us(1);
	tick_stop();
	printf("area %d\n", total);
}
