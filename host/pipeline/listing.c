#include "pipeline/listing.h"

int listing_run(const char *path, const struct capture_options *options,
		const struct decode_sink *sink, struct line_writer *writer,
		struct capture_summary *summary)
{
	struct diag *diag = writer->output->diag;
	struct capture_options flushing = *options;

	flushing.before_read = line_writer_before_read;
	flushing.ctx = writer;

	int err = capture_decode(path, &flushing, sink, diag, summary);
	int write_err = line_writer_flush(writer);

	if (err || write_err)
		return err ? err : write_err;
	return capture_summary_report(summary, diag);
}
