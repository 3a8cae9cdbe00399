#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/analysis.h"
#include "view/totals.h"

/* dot's time grows much faster than the graph, and nobody could read the picture. */
#define DRAWN_EDGES_MAX 5000

/* A picture of more functions than the first number is cut down to about the second. */
#define LEGIBLE_NODES_MAX 100
#define KEPT_NODES        60

static struct graph_selection selection;
static bool all_arrows, whole;
static const char *picture_format;

static const struct cli_option options[] = {
	{ "root", 0, "FUNCTION", "only this function and what it calls", cli_set_string,
	  &selection.root },
	{ "levels", 0, "N", "only N arrows away from the root", cli_set_number, &selection.depth },
	{ "prune", 0, "PERCENT", "leave out functions with less of the cost, or of the calls",
	  cli_set_real, &selection.least_percent },
	{ "top", 0, "N", "only the N heaviest functions, and a path to each", cli_set_number,
	  &selection.most_nodes },
	{ "whole", 0, NULL, "in a picture, keep every function however many there are",
	  cli_set_flag, &whole },
	{ "all-arrows", 0, NULL, "in a large graph, also draw those to functions with many callers",
	  cli_set_flag, &all_arrows },
	{ 0 },
};

/* Returns 0 or an errno value. */
static int start_dot(const char *format, int source, int result, pid_t *child)
{
	char *const arguments[] = { "dot", "-T", (char *)format, NULL };
	posix_spawn_file_actions_t actions;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, source, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, result, STDOUT_FILENO);

	int err = posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ);

	posix_spawn_file_actions_destroy(&actions);
	return err;
}

/* The picture comes through a pipe, because dot does not always notice a full disk. */
static int graphviz_render(FILE *dot_source, const char *format, FILE *picture,
			   const char *picture_name)
{
	char piece[BUFSIZ];
	int ends[2], status = 0;
	ssize_t size;
	pid_t child;

	if (fflush(dot_source) || fseek(dot_source, 0, SEEK_SET) || pipe2(ends, O_CLOEXEC))
		return diag_fail(&cli_diag, ERR_IO, "%s: cannot hand the graph to dot: %s",
				 picture_name, strerror(errno));

	int err = start_dot(format, fileno(dot_source), ends[1], &child);

	close(ends[1]);
	while ((size = read(ends[0], piece, sizeof(piece))) > 0)
		fwrite(piece, 1, size, picture);
	close(ends[0]);
	if (err)
		return diag_fail(&cli_diag, ERR_IO,
				 "%s: cannot run dot: %s; install Graphviz, or write a .dot file",
				 picture_name, strerror(err));
	if (waitpid(child, &status, 0) < 0 || status)
		return diag_fail(&cli_diag, ERR_IO, "%s: dot failed to draw the graph",
				 picture_name);
	return 0;
}

static int draw(const struct call_graph *graph, const struct output *output)
{
	if (graph->edges_shown > DRAWN_EDGES_MAX)
		return diag_fail(
			&cli_diag, ERR_LIMIT,
			"%s: %zu edges are too many to draw (the limit is %d); use --top, --prune or --root",
			output->name, graph->edges_shown, DRAWN_EDGES_MAX);

	FILE *source = tmpfile();

	if (!source)
		return diag_fail(&cli_diag, ERR_IO, "cannot make a temporary file: %s",
				 strerror(errno));
	graph_write_dot(source, graph, all_arrows);

	int err = graphviz_render(source, picture_format, output->file, output->name);

	fclose(source);
	return err;
}

static int write_graph(const struct call_graph *graph)
{
	struct output output;
	int err = result_open(&output);

	if (err)
		return err;
	if (output_json)
		graph_write_json(output.file, graph);
	else if (picture_format)
		err = draw(graph, &output);
	else
		graph_write_dot(output.file, graph, all_arrows);
	return output_close(&output, err);
}

static int keep_picture_legible(struct call_graph *graph)
{
	const struct profile *profile = graph->profile;
	size_t before = graph->nodes_shown;

	if (!picture_format || whole || selection.most_nodes || selection.least_percent > 0 ||
	    before <= LEGIBLE_NODES_MAX)
		return 0;
	call_graph_free(graph);
	selection.most_shown = KEPT_NODES;

	int err = call_graph_build(graph, profile, &selection, &cli_diag);

	if (!err && graph->nodes_shown < before)
		diag_note(
			&cli_diag,
			"%s: shows %zu of %zu functions, the heaviest and a path to each; --top N keeps more, and --whole all",
			output_path, graph->nodes_shown, before);
	return err;
}

static int show(const struct profile *profile, const struct pipeline *pipeline)
{
	struct call_graph graph;
	int err = call_graph_build(&graph, profile, &selection, &cli_diag);

	(void)pipeline;
	if (!err)
		err = keep_picture_legible(&graph);
	if (!err && !graph.nodes_shown && graph.nodes_hidden)
		diag_note(&cli_diag,
			  "no function has as much as --prune asks for, so the graph is empty");
	if (!err)
		err = write_graph(&graph);
	call_graph_free(&graph);
	return err;
}

static int choose_format(void)
{
	static const char *const pictures[] = { "png", "svg", "pdf" };
	const char *dot = output_path ? strrchr(basename(output_path), '.') : NULL;

	if (!dot || output_json || !strcasecmp(dot, ".dot") || !strcasecmp(dot, ".gv"))
		return 0;
	output_json = !strcasecmp(dot, ".json");
	for (size_t i = 0; i < ARRAY_SIZE(pictures); i++)
		if (!strcasecmp(dot + 1, pictures[i]))
			picture_format = pictures[i];
	if (picture_format || output_json)
		return 0;
	return diag_fail(&cli_diag, ERR_USAGE,
			 "%s: the name must end in .png, .svg, .pdf, .dot or .json", output_path);
}

static int run(int count, char **captures)
{
	int err = choose_format();

	return err ? err :
		     analysis_profile((struct analysis_needs){ .image_if_it_matches = true,
							       .shows_totals = true },
				      count, captures, show);
}

const struct cli_command graph_command = {
	.name = "graph",
	.summary = "Draw the call graph",
	CLI_CAPTURES,
	.description =
		"The format follows -o's extension: .png, .svg, .pdf, .dot or .json. Without -o it is DOT.\n",
	.examples =
		"fwtrace graph -e firmware.elf -o calls.png serial.log\n"
		"fwtrace graph --symbols ramstage.sym --root dev_enumerate --top 30 -o pci.svg boot.log\n",
	.options = { options, json_options, FILTER_OPTION_GROUPS, ANALYSIS_OPTION_GROUPS },
	.run = run,
};
