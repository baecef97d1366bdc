#include "adapters/ruby/time/thread_samples.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "adapters/common/ticker.h"
#include "base/os.h"
#include "base/table.h"

enum {
    WRITE_PERIOD_NS = 100000000,
    IDLE_WRITE_PERIOD_NS = 500000000,
};

typedef struct {
    sl_name_id thread;
    uint64_t time_ns;
} ending;

typedef struct {
    sl_vector samples;
    sl_vector endings;
    bool lacks_memory;
} mail;

static pthread_mutex_t lock;
static atomic_bool is_open;
static sl_table accounts;
static sl_vector debtors; /* VALUE; some may have ended or settled since */
static mail outbox;
static mail in_transit;
static uint64_t written_ns;
static uint64_t idle_written_ns;
static void (*exit_handler)(void);

/* It is held for microseconds, so spinning costs the program less than sleeping would. */
static void create_lock(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
#ifdef __GLIBC__
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ADAPTIVE_NP);
#endif
    pthread_mutex_init(&lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

bool sl_ledger_enter(void)
{
    if (!is_open)
        return false;
    pthread_mutex_lock(&lock);
    if (is_open)
        return true;
    pthread_mutex_unlock(&lock);
    return false;
}

void sl_ledger_leave(void)
{
    pthread_mutex_unlock(&lock);
}

bool sl_ledger_is_open(void)
{
    return is_open;
}

void sl_ledger_wait_for_tick(void)
{
    if (sl_ledger_enter())
        sl_ledger_leave();
}

/* ---- Samples ---- */

static void push(sl_vector *vector, const void *item)
{
    outbox.lacks_memory |= !sl_vector_push(vector, item);
}

static void end_run(sl_account *account)
{
    if (account->run.count)
        push(&outbox.samples, &account->run);
    account->run = (sl_sample){0};
}

void sl_ledger_post(sl_account *account, const sl_sample *sample)
{
    if (account->run.state != sample->state || account->run.stack != sample->stack)
        end_run(account);
    sl_sample_merge(&account->run, sample);
    if (sample->state != SL_STATE_WAITING && sample->state != SL_STATE_BLOCKED)
        end_run(account);
}

bool sl_ledger_charge(sl_account *account, sl_thread_state state, uint64_t weight_ns,
                      uint64_t now_ns)
{
    sl_sample sample = {now_ns, weight_ns, 1, account->name, account->stack, state, false};
    if (account->has_stack) {
        sl_ledger_post(account, &sample);
        return false;
    }
    sl_sample_merge(&account->debts[state], &sample);
    if (!account->is_in_debt)
        push(&debtors, &account->thread);
    account->is_in_debt = true;
    return true;
}

static sl_sample *oldest_debt(sl_account *account)
{
    sl_sample *oldest = NULL;
    for (sl_sample *debt = account->debts; debt < account->debts + SL_THREAD_STATES; debt++) {
        if (debt->count && (!oldest || debt->time_ns < oldest->time_ns))
            oldest = debt;
    }
    return oldest;
}

void sl_ledger_settle(sl_account *account, sl_stack_id stack)
{
    for (sl_sample *debt = NULL; (debt = oldest_debt(account));) {
        debt->stack = stack;
        sl_ledger_post(account, debt);
        *debt = (sl_sample){0};
    }
    account->is_in_debt = false;
    account->glimpse = (sl_vm_glimpse){0};
}

sl_account *sl_ledger_next_debtor(void)
{
    while (debtors.count > 0) {
        sl_account *account = sl_ledger_find(*(VALUE *)sl_vector_at(&debtors, --debtors.count));
        if (account && account->is_in_debt)
            return account;
    }
    return NULL;
}

/* ---- Accounts ---- */

sl_account *sl_ledger_find(VALUE thread)
{
    uint32_t id = sl_table_find(&accounts, &thread);
    return id ? sl_table_entry(&accounts, id) : NULL;
}

sl_account *sl_ledger_add(VALUE thread, sl_name_id name)
{
    uint32_t id = sl_table_add(&accounts, &thread);
    outbox.lacks_memory |= !id;
    if (!id)
        return NULL;
    sl_account *account = sl_table_entry(&accounts, id);
    account->structure = sl_vm_thread_of(thread);
    account->name = name;
    account->ticked_ns = sl_os_monotonic_ns();
    return account;
}

static uint32_t id_of(const sl_account *account)
{
    return account ? (uint32_t)(account - (sl_account *)accounts.entries.items) + 1 : 0;
}

void sl_ledger_end(sl_account *account)
{
    sl_ledger_settle(account, 0);
    end_run(account);
    push(&outbox.endings, &(ending){account->name, sl_os_monotonic_ns()});
    sl_table_remove(&accounts, id_of(account));
}

sl_account *sl_ledger_next(const sl_account *account)
{
    for (uint32_t id = id_of(account) + 1; id <= sl_table_last_id(&accounts); id++) {
        sl_account *next = sl_table_entry(&accounts, id);
        if (next->thread)
            return next;
    }
    return NULL;
}

size_t sl_ledger_account_count(void)
{
    return accounts.count;
}

/* ---- Writing ---- */

/* If the process is killed inside one long call, its time is then there, though not its stack. */
static void post_debts_for_now(const sl_account *account)
{
    sl_sample sum = {0};
    sl_sample largest = {0};
    for (const sl_sample *debt = account->debts; debt < account->debts + SL_THREAD_STATES; debt++) {
        sl_sample_merge(&sum, debt);
        largest = debt->weight_ns > largest.weight_ns ? *debt : largest;
    }
    sl_sample sample = {account->ticked_ns, sum.weight_ns, sum.count, account->name, 0,
                        largest.state,      true};
    if (sum.weight_ns >= WRITE_PERIOD_NS)
        push(&outbox.samples, &sample);
}

static void deliver(mail *letters, sl_recorder *recorder)
{
    sl_time_add(recorder, letters->samples.items, letters->samples.count);
    for (size_t i = 0; i < letters->endings.count; i++) {
        const ending *end = sl_vector_at(&letters->endings, i);
        sl_thread_end(recorder, end->thread, end->time_ns);
    }
    letters->samples.count = letters->endings.count = 0;
    if (letters->lacks_memory)
        sl_recorder_fail(recorder, strerror(ENOMEM));
}

void sl_ledger_write_what_is_due(sl_recorder *recorder, uint64_t now_ns)
{
    if (now_ns - written_ns < WRITE_PERIOD_NS || !sl_ledger_enter())
        return;
    written_ns = now_ns;
    if (now_ns - idle_written_ns >= IDLE_WRITE_PERIOD_NS) {
        idle_written_ns = now_ns;
        for (sl_account *account = NULL; (account = sl_ledger_next(account));) {
            end_run(account);
            post_debts_for_now(account);
        }
    }
    mail empty = in_transit;
    in_transit = outbox;
    outbox = empty;
    sl_ledger_leave();
    deliver(&in_transit, recorder);
}

/* ---- Opening and closing ---- */

void sl_ledger_open(void)
{
    accounts = SL_TABLE_OF(sl_account, VALUE);
    debtors = SL_VECTOR_OF(VALUE);
    outbox = in_transit = (mail){SL_VECTOR_OF(sl_sample), SL_VECTOR_OF(ending), false};
    written_ns = idle_written_ns = sl_os_monotonic_ns();
    is_open = true;
}

void sl_ledger_close(sl_recorder *recorder)
{
    if (!sl_ledger_enter())
        return;
    is_open = false;
    for (sl_account *account = NULL; (account = sl_ledger_next(account));) {
        sl_ledger_settle(account, 0);
        end_run(account);
    }
    if (recorder)
        deliver(&outbox, recorder);
    sl_table_free(&accounts);
    sl_vector_free(&debtors);
    sl_vector_free(&outbox.samples);
    sl_vector_free(&outbox.endings);
    sl_vector_free(&in_transit.samples);
    sl_vector_free(&in_transit.endings);
    sl_ledger_leave();
}

/* A thread that fork left behind may have been changing the books, so they are left to leak. */
void sl_ledger_note_fork(void)
{
    is_open = false;
    create_lock();
}

/* The keeper has no write barrier, so this runs in the step that ends each marking. By waiting for
 * the lock, it keeps the sweep from freeing a fiber that a tick is looking at. */
static void mark_threads(void *unused)
{
    (void)unused;
    if (!rb_during_gc() || !sl_ledger_enter())
        return;
    for (sl_account *account = NULL; (account = sl_ledger_next(account));) {
        const sl_vm_context *context = sl_vm_thread_context(account->structure);
        sl_vm_glimpse_mark(context, &account->glimpse);
        if (context)
            rb_gc_mark(account->thread);
        else
            sl_ledger_end(account);
    }
    sl_ledger_leave();
}

static void free_keeper(void *unused)
{
    (void)unused;
    exit_handler();
}

void sl_ledger_prepare(void (*at_exit)(void))
{
    static const rb_data_type_t keeper_type = {
        .wrap_struct_name = "slotlight/ledger",
        .function = {.dmark = mark_threads, .dfree = free_keeper},
        .flags = RUBY_TYPED_FREE_IMMEDIATELY,
    };
    exit_handler = at_exit;
    create_lock();
    /* Ruby calls no function for a null data pointer. */
    rb_gc_register_mark_object(rb_data_typed_object_wrap(0, &accounts, &keeper_type));
}
