#include "common/result_file.h"

const char *output_path;
bool output_json;

const struct cli_option output_options[] = {
	{ "output", 'o', "FILE", "write the result to FILE", cli_set_string, &output_path },
	{ 0 },
};

const struct cli_option json_options[] = {
	{ "json", 0, NULL, "write JSON", cli_set_flag, &output_json },
	{ 0 },
};

int result_open(struct output *output)
{
	return output_open(output, output_path, &cli_diag);
}
