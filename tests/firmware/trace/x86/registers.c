/* Passes arguments and results in each kind of register. The exit status counts wrong results. */

#define REAL __attribute__((noinline, weak))
#ifdef __x86_64__
#define IN_REGISTERS
#else
#define IN_REGISTERS __attribute__((regparm(3)))
#endif

typedef float vector __attribute__((vector_size(16)));

REAL IN_REGISTERS long long integers(int a, int b, int c, int d, int e, int f)
{
	return (long long)(a + 10 * b + 100 * c) << 32 | (d + 10 * e + 100 * f);
}

REAL double doubles(double a, double b, double c, double d, double e, double f, double g, double h)
{
	return a - b + c * d + e / f + g * h;
}

REAL long double extended(long double a)
{
	return a * 3;
}

REAL vector vectors(vector a, vector b)
{
	return a * b;
}

int main(void)
{
	vector product = vectors((vector){ 1, 2, 3, 4 }, (vector){ 5, 6, 7, 8 });

	return (integers(1, 2, 3, 4, 5, 6) != (321LL << 32 | 654)) +
	       (doubles(1, 2, 3, 4, 6, 2, 7, 8) != 70) + (extended(1.5L) != 4.5L) +
	       (product[0] != 5 || product[3] != 32);
}
