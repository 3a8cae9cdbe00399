/* What optimisation does to calls: inlining and tail calls. Build it with -O2. */

#define REAL __attribute__((noinline))

static volatile int sink, rounds = 5;

REAL int leaf(int a, int b, int c, int d)
{
	sink = a;
	return a + 2 * b + 3 * c + 4 * d;
}

REAL int second_jump(int n)
{
	return leaf(n, 1, 2, sink & 0);
}

REAL int first_jump(int n)
{
	sink = n;
	return second_jump(n + 1);
}

/* It is inlined in host(), and also keeps a body, for the pointer. */
inline __attribute__((always_inline)) int both(int n)
{
	return leaf(n, n, n, n) + 1;
}
extern int both(int n);
static int (*volatile pointer)(int) = both;

REAL int host(int n)
{
	return both(n) + both(n + 1);
}

int main(void)
{
	int sum = 0;

	for (int i = 0; i < rounds; i++)
		sum += first_jump(i) + host(i) + pointer(i);
	return sum != 420;
}
