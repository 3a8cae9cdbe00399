/* The program whose captures are kept beside this folder. */
static volatile int sink;

__attribute__((noinline)) static void leaf(void)
{
	sink++;
}

__attribute__((noinline)) static void branch(int leaves)
{
	while (leaves--)
		leaf();
}

/* NOLINTNEXTLINE(misc-no-recursion): a capture should have some. */
__attribute__((noinline)) static void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	leaf();
}

int main(void)
{
	for (int i = 1; i <= 4; i++)
		branch(i);
	descend(5);
	return 0;
}
