#include "recorder/earlier_runs.h"

#include <string.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/os.h"
#include "files/earlier_reports.h"
#include "files/file_name.h"
#include "recorder/file_peek.h"

typedef struct {
    const char *path;
    sl_file_peek info;
} recording_file;

typedef struct {
    sl_vector paths; /* char * */
    sl_vector files; /* recording_file */
} listing;

/* The recordings that have the name that their own process gave them. A copy that someone has
 * called app-2.slot is not among them. */
static listing list_recordings(const char *folder, const char *output, bool with_pieces)
{
    const char *pattern = sl_path_name(output);
    listing found = {SL_VECTOR_OF(char *), SL_VECTOR_OF(recording_file)};
    sl_folder_list(folder, &found.paths);
    SL_FOR_EACH (char *, path, &found.paths) {
        const char *name = sl_path_name(*path);
        bool is_piece = false;
        bool is_opening = sl_file_name_fits_next_piece(name, pattern);
        if (!is_opening &&
            (!sl_file_name_fits(name, pattern, &is_piece) || (is_piece && !with_pieces)))
            continue;
        recording_file file = {*path, sl_file_peek_at(*path)};
        uint64_t pid = sl_file_name_pid(name, pattern);
        if (file.info.is_recording && (!pid || pid == file.info.pid))
            sl_vector_push(&found.files, &file);
    }
    return found;
}

static void free_listing(listing *found)
{
    sl_folder_list_free(&found->paths);
    sl_vector_free(&found->files);
}

/* ---- Archived runs ---- */

static bool was_replaced_by_exec(const sl_vector *files, const sl_file_peek *info)
{
    SL_FOR_EACH (const recording_file, other, files) {
        if (other->info.run == info->run && other->info.pid == info->pid &&
            other->info.start_unix_ns > info->start_unix_ns)
            return true;
    }
    return false;
}

static sl_run_ending ending_of(const sl_vector *files, const recording_file *file,
                               const char *output)
{
    if (file->info.is_locked)
        return SL_RUN_STILL_WRITING;
    if (file->info.has_end || was_replaced_by_exec(files, &file->info))
        return SL_RUN_FINISHED;
    bool has_name = !sl_file_name_pid(sl_path_name(file->path), sl_path_name(output));
    return has_name ? SL_RUN_KILLED : SL_RUN_LOST_A_PROCESS;
}

sl_run_ending sl_earlier_runs_ending(const char *folder, const char *output)
{
    listing found = list_recordings(folder, output, false);
    sl_run_ending worst = SL_RUN_FINISHED;
    SL_FOR_EACH (const recording_file, file, &found.files) {
        sl_run_ending ending = ending_of(&found.files, file, output);
        worst = ending > worst ? ending : worst;
    }
    free_listing(&found);
    return worst;
}

static void delete_run(const char *folder, const char *output)
{
    listing found = list_recordings(folder, output, true);
    SL_FOR_EACH (const recording_file, file, &found.files)
        unlink(file->path);
    sl_earlier_reports_delete(folder, output);
    free_listing(&found);
}

static const sl_archive_kind recordings = {sl_earlier_runs_ending, delete_run};

/* ---- Moving ---- */

static bool is_run_writing(const sl_vector *files, uint64_t run)
{
    SL_FOR_EACH (const recording_file, file, files) {
        if (file->info.run == run && file->info.is_locked)
            return true;
    }
    return false;
}

/* The run that had the name goes whole, with any workers that outlive it. Other runs have such
 * files if they began while the name was taken, and go once they have ended. */
static bool must_move(const sl_vector *files, const sl_file_peek *info, const sl_file_peek *holder,
                      const char *output)
{
    if (holder->is_recording && info->run == holder->run)
        return true;
    return strcmp(info->output, sl_path_name(output)) == 0 && !is_run_writing(files, info->run);
}

/* Leaves in `files` those that must move, other than `output` itself. */
static void pick_movers(sl_vector *files, const sl_file_peek *holder, const char *output,
                        uint64_t own_run)
{
    sl_vector movers = SL_VECTOR_OF(recording_file);
    SL_FOR_EACH (const recording_file, file, files) {
        if (file->info.run != own_run &&
            strcmp(sl_path_name(file->path), sl_path_name(output)) != 0 &&
            must_move(files, &file->info, holder, output))
            sl_vector_push(&movers, file);
    }
    sl_vector_free(files);
    *files = movers;
}

int sl_earlier_runs_archive(const char *output, uint64_t own_run, char folder[PATH_MAX])
{
    char beside[PATH_MAX];
    struct stat status;
    bool is_taken = lstat(output, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
    sl_file_peek holder = sl_file_peek_at(output);
    sl_path_folder(beside, output);
    listing found = list_recordings(beside, output, true);
    pick_movers(&found.files, &holder, output, own_run);
    const recording_file *movers = found.files.items;
    int error = 0;
    /* A file that is no recording has no run, and gets a number that no other folder has. */
    if (is_taken)
        error = sl_archive_add(folder, output, holder.is_recording ? holder.run : sl_os_random(),
                               &recordings);
    else if (found.files.count > 0)
        error = sl_archive_add(folder, output, movers[0].info.run, &recordings);
    for (size_t i = 0; !error && i < found.files.count; i++)
        sl_folder_move_into(movers[i].path, folder);
    free_listing(&found);
    if (!error && is_taken && sl_path_leads_to(output, &status))
        error = sl_folder_move_into(output, folder);
    return is_taken ? error : 0;
}
