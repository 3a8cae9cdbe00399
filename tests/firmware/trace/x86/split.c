/* GCC splits the rare half of work() off, as work.part.0. */

static volatile int sink, rounds = 10;

#define FOUR(statement) statement, statement, statement, statement

void work(int n)
{
	if (n < 7)
		return;
	for (int i = 0; i < rounds; i++)
		FOUR(FOUR(sink += n));
}

static void (*volatile pointer)(int) = work;

void twice(int n)
{
	work(n);
	work(n + 1);
}

int main(void)
{
	for (int i = 0; i < rounds; i++)
		pointer(i);
	twice(sink & 1);
	return 0;
}
