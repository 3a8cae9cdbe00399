/* The branch classifier against Capstone, and by table for what is newer than Capstone. */
#include <capstone/capstone.h>
#include <endian.h>

#include "base/util.h"
#include "isa/isa.h"
#include "support/unit.h"

#define ADDRESS     0x40001000
#define ALL_OPTIONS (ISA_WAITS_ARE_WAYPOINTS | ISA_BARRIERS_ARE_WAYPOINTS)
#define COMPARED    (INSN_WAYPOINT | INSN_LINK)

struct oracle {
	enum isa isa;
	csh handle;
	cs_insn *insn;
	unsigned int waypoints, differences;
};

static uint32_t next_random(void)
{
	static uint64_t state;

	state = state * 6364136223846793005 + 1442695040888963407;
	return state >> 32;
}

static bool is_one_of(unsigned int id, const unsigned int *ids)
{
	while (*ids && *ids != id)
		ids++;
	return *ids;
}

#define IS(id, ...) is_one_of(id, (const unsigned int[]){ __VA_ARGS__, 0 })

static struct instruction read_a64(const cs_insn *insn)
{
	const cs_arm64 *detail = &insn->detail->arm64;
	struct instruction result = { .flags = IS(insn->id, ARM64_INS_BL, ARM64_INS_BLR) ?
						       INSN_LINK :
						       0 };

	if (IS(insn->id, ARM64_INS_B, ARM64_INS_BL, ARM64_INS_CBZ, ARM64_INS_CBNZ, ARM64_INS_TBZ,
	       ARM64_INS_TBNZ)) {
		result.flags |= INSN_DIRECT;
		result.target = detail->operands[detail->op_count - 1].imm;
	} else if (IS(insn->id, ARM64_INS_BR, ARM64_INS_BLR, ARM64_INS_RET, ARM64_INS_ERET)) {
		result.flags |= INSN_INDIRECT;
	} else if (IS(insn->id, ARM64_INS_ISB, ARM64_INS_WFI, ARM64_INS_WFE)) {
		result.flags = INSN_BARRIER;
	}
	return result;
}

static bool writes_pc(const cs_insn *insn)
{
	const cs_arm *detail = &insn->detail->arm;
	bool loads_list =
		IS(insn->id, ARM_INS_POP, ARM_INS_LDM, ARM_INS_LDMDA, ARM_INS_LDMDB, ARM_INS_LDMIB);
	const cs_arm_op *operand = &detail->operands[loads_list ? detail->op_count - 1 : 0];

	/* Any other instruction that names the PC as its result is UNPREDICTABLE. */
	return (loads_list ||
		IS(insn->id, ARM_INS_LDR, ARM_INS_LDRT, ARM_INS_MOV, ARM_INS_MVN, ARM_INS_ADD,
		   ARM_INS_ADC, ARM_INS_SUB, ARM_INS_SBC, ARM_INS_RSB, ARM_INS_RSC, ARM_INS_AND,
		   ARM_INS_ORR, ARM_INS_EOR, ARM_INS_BIC, ARM_INS_LSL, ARM_INS_LSR, ARM_INS_ASR,
		   ARM_INS_ROR, ARM_INS_RRX, ARM_INS_ADR)) &&
	       operand->type == ARM_OP_REG && operand->reg == ARM_REG_PC;
}

static struct instruction read_arm(const cs_insn *insn)
{
	const cs_arm *detail = &insn->detail->arm;
	struct instruction result = { .flags = IS(insn->id, ARM_INS_BL, ARM_INS_BLX) ? INSN_LINK :
										       0 };

	if (IS(insn->id, ARM_INS_B, ARM_INS_BL, ARM_INS_BLX, ARM_INS_CBZ, ARM_INS_CBNZ) &&
	    detail->operands[detail->op_count - 1].type == ARM_OP_IMM) {
		result.flags |= INSN_DIRECT;
		result.target = (uint32_t)detail->operands[detail->op_count - 1].imm;
	} else if (IS(insn->id, ARM_INS_BX, ARM_INS_BXJ, ARM_INS_BLX, ARM_INS_TBB, ARM_INS_TBH,
		      ARM_INS_ERET, ARM_INS_RFEDA, ARM_INS_RFEDB, ARM_INS_RFEIA, ARM_INS_RFEIB) ||
		   writes_pc(insn)) {
		result.flags |= INSN_INDIRECT;
	} else if (IS(insn->id, ARM_INS_ISB, ARM_INS_DSB, ARM_INS_DMB, ARM_INS_WFI, ARM_INS_WFE)) {
		result.flags = INSN_BARRIER;
	}
	return result;
}

/* In T32, only these may write the PC; Capstone accepts more. */
static bool is_unpredictable(const struct oracle *oracle)
{
	const cs_insn *insn = oracle->insn;

	if (oracle->isa != ISA_T32 || insn->size != 4 || !writes_pc(insn))
		return false;
	if (IS(insn->id, ARM_INS_LDM, ARM_INS_LDMDB))
		return insn->detail->arm.operands[0].reg == ARM_REG_PC;
	return !IS(insn->id, ARM_INS_LDR, ARM_INS_POP) && strcmp(insn->mnemonic, "subs") != 0;
}

/* T32 is written with its first halfword on the left. */
static uint32_t in_memory_order(enum isa isa, uint32_t word)
{
	return htole32(isa == ISA_A32 || isa == ISA_A64 ? word : word << 16 | word >> 16);
}

static struct instruction classify(enum isa isa, uint32_t word, uint64_t address)
{
	uint32_t code = in_memory_order(isa, word);
	struct instruction result;

	assert_true(isa_classify(isa, ALL_OPTIONS, address, (const uint8_t *)&code, sizeof(code),
				 &result));
	return result;
}

static void compare(struct oracle *oracle, uint32_t word)
{
	uint32_t code = in_memory_order(oracle->isa, word);
	const uint8_t *at = (const uint8_t *)&code;
	uint64_t address = ADDRESS + (oracle->isa == ISA_T32 ? next_random() & 2 : 0);
	struct instruction got = classify(oracle->isa, word, address), want;
	size_t size = sizeof(code);

	/* Capstone would carry an IT block over to the next instructions. */
	if (got.it_length || !cs_disasm_iter(oracle->handle, &at, &size, &address, oracle->insn) ||
	    is_unpredictable(oracle))
		return;
	want = oracle->isa == ISA_A64 ? read_a64(oracle->insn) : read_arm(oracle->insn);
	oracle->waypoints += want.flags != 0;
	if (got.size == oracle->insn->size && (got.flags & COMPARED) == want.flags &&
	    got.target == want.target)
		return;
	if (oracle->differences++ < 20)
		print_error("%08x %s %s: flags %x, target %llx\n", word, oracle->insn->mnemonic,
			    oracle->insn->op_str, got.flags, (unsigned long long)got.target);
}

/* Random words, and the neighbours of the encodings that chance would seldom hit. */
static void compare_many(enum isa isa, cs_arch arch, cs_mode mode, const uint32_t *seeds)
{
	struct oracle oracle = { .isa = isa };

	assert_int_equal(cs_open(arch, mode, &oracle.handle), CS_ERR_OK);
	cs_option(oracle.handle, CS_OPT_DETAIL, CS_OPT_ON);
	oracle.insn = cs_malloc(oracle.handle);
	for (uint32_t upper = 0; upper < 1u << 18; upper++)
		compare(&oracle, upper << 14 | next_random() >> 18);
	for (; *seeds; seeds++)
		for (unsigned int bit = 0; bit <= 32; bit++)
			compare(&oracle, *seeds ^ (uint32_t)(UINT64_C(1) << bit));
	cs_free(oracle.insn, 1);
	cs_close(&oracle.handle);
	assert_int_equal(oracle.differences, 0);
	assert_true(oracle.waypoints > 10000);
}

static void a64_agrees_with_capstone(void **state)
{
	static const uint32_t seeds[] = { 0xd61f0020, 0xd63f0020, 0xd65f03c0, 0xd69f03e0,
					  0xd5033fdf, 0xd503205f, 0xd503207f, 0 };

	(void)state;
	compare_many(ISA_A64, CS_ARCH_ARM64, CS_MODE_ARM, seeds);
}

static void a32_agrees_with_capstone(void **state)
{
	static const uint32_t seeds[] = { 0xe12fff1e, 0xe12fff21, 0xe12fff31, 0xe160006e,
					  0xe1a0f00e, 0xe25ef004, 0xe49df004, 0xe8bd8010,
					  0xf8bd0a00, 0xf57ff06f, 0xf57ff04f, 0xf57ff05f,
					  0xe320f002, 0xe320f003, 0 };

	(void)state;
	compare_many(ISA_A32, CS_ARCH_ARM, CS_MODE_ARM, seeds);
}

static void t32_agrees_with_capstone(void **state)
{
	static const uint32_t seeds[] = { 0xe8d0f001, 0xe8dff011, 0xe8bd8010, 0xe9108030,
					  0xf85dfb04, 0xf8d0f004, 0xf8dff004, 0xf850f021,
					  0xf3de8f04, 0xf3c18f00, 0xe810c000, 0xe9bdc000,
					  0xf3bf8f6f, 0xf3bf8f4f, 0xf3bf8f5f, 0xf3af8002,
					  0xf3af8003, 0 };

	(void)state;
	compare_many(ISA_T32, CS_ARCH_ARM, CS_MODE_THUMB, seeds);
}

#define COND    (INSN_DIRECT | INSN_CONDITIONAL)
#define RETURNS (INSN_INDIRECT | INSN_RETURN)
#define ERET    (INSN_INDIRECT | INSN_EXCEPTION_RETURN)

static void kinds_that_capstone_does_not_tell(void **state)
{
	static const struct {
		const char *text;
		enum isa isa;
		uint32_t word;
		uint8_t flags;
		int distance;
	} cases[] = {
		{ "b.eq", ISA_A64, 0x54000040, COND, 8 },
		{ "b.al", ISA_A64, 0x5400004e, INSN_DIRECT, 8 },
		{ "bc.eq", ISA_A64, 0x54000050, COND, 8 },
		{ "cbgt w0, w1", ISA_A64, 0x74013fe0, COND, -4 },
		{ "ret", ISA_A64, 0xd65f03c0, RETURNS, 0 },
		{ "retaa", ISA_A64, 0xd65f0bff, RETURNS, 0 },
		{ "retaasppc", ISA_A64, 0x5500003f, RETURNS, 0 },
		{ "braa", ISA_A64, 0xd71f0801, INSN_INDIRECT, 0 },
		{ "blraaz", ISA_A64, 0xd63f081f, INSN_INDIRECT | INSN_LINK, 0 },
		{ "eretaa", ISA_A64, 0xd69f0bff, ERET, 0 },
		{ "wfit", ISA_A64, 0xd5031020, INSN_BARRIER, 0 },
		{ "tstart", ISA_A64, 0xd5233060, INSN_BARRIER, 0 },
		{ "bxne lr", ISA_A32, 0x112fff1e, RETURNS | INSN_CONDITIONAL, 0 },
		{ "bx r0", ISA_A32, 0xe12fff10, INSN_INDIRECT, 0 },
		{ "mov pc, lr", ISA_A32, 0xe1a0f00e, RETURNS, 0 },
		{ "pop {pc}", ISA_A32, 0xe49df004, RETURNS, 0 },
		{ "ldmdb fp, {fp, sp, pc}", ISA_A32, 0xe91ba800, RETURNS, 0 },
		{ "ldm sp!, {pc}^", ISA_A32, 0xe8fd8000, ERET, 0 },
		{ "subs pc, lr, #4", ISA_A32, 0xe25ef004, ERET, 0 },
		{ "mcr p15, 0, r0, c7, c5, 4", ISA_A32, 0xee070f95, INSN_BARRIER, 0 },
		{ "pop {r4, pc}", ISA_T32, 0xbd100000, RETURNS, 0 },
		{ "ldr pc, [sp], #4", ISA_T32, 0xf85dfb04, RETURNS, 0 },
		{ "bxns lr", ISA_T32, 0x47740000, RETURNS, 0 },
		{ "blxns r0", ISA_T32, 0x47840000, INSN_INDIRECT | INSN_LINK, 0 },
		{ "bxaut ip, lr, sp", ISA_T32, 0xfb5ecf1d, RETURNS, 0 },
		{ "clrm {r0, apsr}", ISA_T32, 0xe89f8001, 0, 0 },
		{ "wls lr, r0", ISA_T32, 0xf040c803, COND, 10 },
		{ "wlstp.8 lr, r0", ISA_T32, 0xf000c003, COND, 8 },
		{ "dls lr, r0", ISA_T32, 0xf040e001, 0, 0 },
		{ "le lr", ISA_T32, 0xf00fc007, COND, -8 },
		{ "letp lr", ISA_T32, 0xf01fc007, COND, -8 },
		{ "le", ISA_T32, 0xf02fc007, INSN_DIRECT, -8 },
		{ "bf", ISA_T32, 0xf0c0e003, 0, 0 },
		{ "hbl", ISA_THUMBEE, 0xc3010000, INSN_INDIRECT | INSN_LINK, 0 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct instruction got = classify(cases[i].isa, cases[i].word, ADDRESS);

		if (got.flags != cases[i].flags ||
		    (cases[i].distance && got.target != (uint64_t)ADDRESS + cases[i].distance))
			fail_msg("%s: flags %x, target %llx", cases[i].text, got.flags,
				 (unsigned long long)got.target);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a64_agrees_with_capstone),
		cmocka_unit_test(a32_agrees_with_capstone),
		cmocka_unit_test(t32_agrees_with_capstone),
		cmocka_unit_test(kinds_that_capstone_does_not_tell),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
