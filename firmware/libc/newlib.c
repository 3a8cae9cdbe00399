/* Starting newlib. */
#include <stdlib.h>

#include "libc/libc.h"
#include "platform/compiler.h"

void __libc_fini_array(void);
void _init(void);
void _fini(void);

void libc_start(void)
{
	atexit(__libc_fini_array);
	__libc_init_array();
}

/* These two come from crti.o in a hosted link. The arrays above do their work. */
WEAK void _init(void)
{
}

WEAK void _fini(void)
{
}
