/* supervisor-hook: the program that a client runs at each hook. It forwards stdin to the daemon and prints the reply.
 *
 * If no daemon listens, it starts one. If no answer comes in time, it appends the request to the spool, which the
 * daemon reads later, and prints a reply that the daemon prepared earlier. So it knows no client and no gate. It always
 * exits 0, since a client may take any other status for a refusal.
 *
 * Under `run_checks`, the daemon may answer a stop with `run`. The checks need the session's environment, which only we
 * have. So we start `supervisor run-owed`, wait for it, and ask about the stop again.
 *
 * shim.py and recovery.py do the same where there is no C compiler. docs/protocol.md has the formats. */
#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

enum { KIB = 1024, MIB = 1024 * KIB };

/* Sizes, in bytes. */
enum {
    MAX_PAYLOAD = 32 * MIB,
    MAX_SPOOL = 64 * MIB,
    SPOOL_RESERVE = 4 * MIB, /* Room for stubs beyond MAX_SPOOL. */
    STUB_BYTES = 1 * KIB,    /* A payload that cannot be kept is cut to this stub, which still names its session. */
    MAX_REPLY = 1 * MIB,
    MAX_RULES = 64 * KIB,
    MAX_WORD = 63,
    MAX_FIELDS = 900,
    MAX_HEADER = 1000,
};

/* How long to wait for the daemon in all, and between two tries. */
enum {
    BRIEF_WAIT_MS = 300,
    USUAL_WAIT_MS = 3000,
    LONG_WAIT_MS = 8000,
    CONNECT_RETRY_MS = 10,
    SPOOL_RETRY_MS = 5,
};

/* How long the client waits for us, in seconds. A hook line that has more time says so with `--timeout=SECONDS`. */
enum { USUAL_TIMEOUT = 15, MAX_TIMEOUT = 86400 };
enum { KEPT_FOR_THE_ANSWER_MS = 1700 }; /* Of that time, should an executor overstay the daemon's earlier deadline. */

enum { SPOOL_ATTEMPTS = 100 };
enum { DESCRIPTORS_TO_CLOSE = 1024 };
enum { PRIVATE_FOLDER = 0700, PRIVATE_FILE = 0600 };

/* The files in the state folder, which main() makes the current one. */
#define SOCKET_FILE "socket"
#define LOCK_FILE "lock"
#define SPOOL_FILE "spool"
#define STOPPED_FILE "stopped" /* The user ran `supervisor stop`. */
#define TOLD_FOLDER "told"     /* Has a marker for each `once` reply that was given during this outage. */

/* A piece of a buffer. It does not end in a NUL. */
typedef struct {
    const char *start;
    size_t length;
} Span;

/* The daemon's answer. Its status is `ok`, `run`, `error`, or `invalid` for a request that would fail again. */
typedef struct {
    Span status;
    Span body;
} Reply;

/* A line of the file `replies-CLIENT`, which says what to do without the daemon. */
typedef struct {
    Span action; /* `wait`, `always` or `once:MEMBER` */
    Span reply;
} Rule;

extern char **environ;

/* The buffers are static, so that only the pages in use cost anything. */
static char payload[MAX_PAYLOAD + 1]; /* The extra byte shows that a payload is too large. */
static size_t payload_length;
static char reply_buffer[MAX_REPLY + 1];
static char header_fields[MAX_FIELDS];

static const char *client;
static bool is_hook = true; /* Otherwise the client asks for its status line. */
static int timeout_seconds = USUAL_TIMEOUT;
static int64_t began_ms;
static bool daemon_is_starting;
static bool spawned_daemon;

/* ---- Spans ---- */

static Span span_of(const char *text) {
    return (Span){text, strlen(text)};
}

static bool spans_equal(Span left, Span right) {
    return left.length == right.length && memcmp(left.start, right.start, left.length) == 0;
}

static bool span_is(Span span, const char *text) {
    return spans_equal(span, span_of(text));
}

/* Return the text before the next separator, or all of it if there is none. `rest` moves on past the separator. */
static Span take_until(Span *rest, char separator) {
    Span head = *rest;
    size_t consumed = rest->length;
    const char *separator_at = memchr(rest->start, separator, rest->length);
    if (separator_at) {
        head.length = (size_t)(separator_at - rest->start);
        consumed = head.length + 1;
    }
    rest->start += consumed;
    rest->length -= consumed;
    return head;
}

/* ---- The system ---- */

static int64_t now_us(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static int64_t monotonic_ms(void) {
    return now_us(CLOCK_MONOTONIC) / 1000;
}

static void sleep_ms(int milliseconds) {
    poll(NULL, 0, milliseconds);
}

static bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

static void print(Span text) {
    while (text.length > 0) {
        ssize_t written = write(STDOUT_FILENO, text.start, text.length);
        if (written <= 0) return;
        text.start += written;
        text.length -= (size_t)written;
    }
}

/* ---- The state folder ---- */

/* Return an environment variable's value, or NULL if it is unset or empty. */
static const char *nonempty_variable(const char *name) {
    const char *value = getenv(name);
    if (value == NULL || value[0] == '\0') return NULL;
    return value;
}

/* A daemon that we start runs in the state folder, where a relative SUPERVISOR_HOME would mean another place. */
static void make_supervisor_home_absolute(void) {
    static char absolute[PATH_MAX];
    const char *supervisor_home = nonempty_variable("SUPERVISOR_HOME");
    if (supervisor_home == NULL || supervisor_home[0] == '/') return;
    mkdir(supervisor_home, PRIVATE_FOLDER);
    if (realpath(supervisor_home, absolute)) setenv("SUPERVISOR_HOME", absolute, true);
}

/* Write the state folder's path as snprintf() does, and return its length. files/places.py has the same rule. */
static int format_state_folder(char *path, size_t size) {
    const char *supervisor_home = nonempty_variable("SUPERVISOR_HOME");
    if (supervisor_home) return snprintf(path, size, "%s/state", supervisor_home);
    const char *xdg_state_home = nonempty_variable("XDG_STATE_HOME");
    if (xdg_state_home) return snprintf(path, size, "%s/supervisor", xdg_state_home);
    const char *home = getenv("HOME");
    return snprintf(path, size, "%s/.local/state/supervisor", home ? home : "");
}

/* Make a folder and its parents, as `mkdir -p` does. */
static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, PRIVATE_FOLDER);
        *slash = '/';
    }
    mkdir(path, PRIVATE_FOLDER);
}

/* Make the state folder the current one. A socket's path is limited to about 100 bytes; from there it always fits. */
static bool enter_state_folder(void) {
    static char path[PATH_MAX];
    make_supervisor_home_absolute();
    if (format_state_folder(path, sizeof path) >= (int)sizeof path) {
        errno = ENAMETOOLONG;
        return false;
    }
    if (chdir(path) == 0) return true;
    make_folders(path);
    return chdir(path) == 0;
}

/* ---- The request ---- */

/* Read stdin to its end, and return whether all of it fits in `payload`. */
static bool read_payload(void) {
    for (;;) {
        bool fits = payload_length <= MAX_PAYLOAD;
        ssize_t received;
        if (fits) {
            received = read(STDIN_FILENO, payload + payload_length, sizeof payload - payload_length);
        } else {
            /* The rest is read and dropped, so that the client's write does not fail. */
            received = read(STDIN_FILENO, reply_buffer, MAX_REPLY);
        }
        if (received < 0 && (errno == EINTR || errno == EAGAIN)) {
            struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
            poll(&input, 1, -1);
            continue;
        }
        if (received <= 0) return fits;
        if (fits) payload_length += (size_t)received;
    }
}

/* Whether a text is a short run of letters and digits, and so is safe in a header and in a file's name. */
static bool is_word(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length])) length++;
    return text[length] == '\0' && length > 0 && length <= MAX_WORD;
}

/* Whether an environment entry, NAME=VALUE, tells if a person is there to be asked. Such a name ends in ATTENDED. */
static bool tells_of_attendance(const char *entry) {
    static const char suffix[] = "ATTENDED";
    const size_t suffix_length = sizeof suffix - 1;
    const char *equals = strchr(entry, '=');
    if (equals == NULL || (size_t)(equals - entry) < suffix_length) return false;
    return memcmp(equals - suffix_length, suffix, suffix_length) == 0 && is_word(equals + 1);
}

/* Add an environment variable to `header_fields` if it is set and fits, and return their new length. A byte that
 * would spoil the header is written as in a URL: %20. */
static size_t add_variable_field(const char *name, size_t used) {
    const char *value = nonempty_variable(name);
    if (value == NULL) return used;
    size_t needed = strlen(name) + 3 * strlen(value) + 3; /* With a space, a `=` and a NUL. */
    if (used + needed > sizeof header_fields) return used;
    used += (size_t)sprintf(header_fields + used, " %s=", name);
    for (const unsigned char *byte = (const unsigned char *)value; *byte; byte++) {
        if (isgraph(*byte) && *byte != '%') {
            header_fields[used++] = (char)*byte;
        } else {
            used += (size_t)sprintf(header_fields + used, "%%%02X", *byte);
        }
    }
    header_fields[used] = '\0';
    return used;
}

/* Begin a request: start its clock, and fill in `header_fields`, with one field that says where we are with checks. By
 * the id, the daemon knows a request that it gets both live and from the spool. */
static void begin_request(const char *name, int value) {
    began_ms = monotonic_ms();
    daemon_is_starting = false;
    spawned_daemon = false;

    long long now = now_us(CLOCK_REALTIME);
    unsigned pid = (unsigned)getpid();
    size_t used =
        (size_t)sprintf(header_fields, "client=%s id=%llx-%x time=%lld %s=%d", client, now, pid, now, name, value);
    /* A plugin's line and an ordinary one may both get an event, which the daemon then logs once. */
    if (nonempty_variable("CLAUDE_PLUGIN_ROOT")) used += (size_t)sprintf(header_fields + used, " plugin=1");
    for (char **entry = environ; *entry; entry++) {
        if (!tells_of_attendance(*entry)) continue;
        size_t needed = strlen(*entry) + 2; /* With a space before it and a NUL after it. */
        if (used + needed <= sizeof header_fields) used += (size_t)sprintf(header_fields + used, " %s", *entry);
    }
    /* These tell how the session's commands run. The daemon's own environment is another. */
    used = add_variable_field("CLAUDE_CODE_SHELL", used);
    used = add_variable_field("SHELL", used);
    used = add_variable_field("TMPDIR", used);
    used = add_variable_field("COPILOT_CLI", used); /* That client runs the hook lines of another. */
    used = add_variable_field("COPILOT_LOADER_PID", used); /* Only this tells its `/clear` from an exit. */
    add_variable_field("AI_AGENT", used); /* The client's version, which tells what replies it takes. */
}

/* Write the line that goes before `body_length` bytes of the payload, and return the line's length. */
static size_t format_header(char header[MAX_HEADER], size_t body_length) {
    const char *operation = is_hook ? "hook" : "status-line";
    const char *starting = daemon_is_starting ? " starting=1" : ""; /* We then wait for longer than usual. */
    return (size_t)sprintf(header, "supervisor/1 %s %zu %s%s\n", operation, body_length, header_fields, starting);
}

/* ---- Looking into the payload ---- */

/* Return where the JSON string whose text begins at `cursor` has its closing quote, or `end` if it has none. */
static const char *find_closing_quote(const char *cursor, const char *end) {
    while (cursor < end && *cursor != '"') {
        if (*cursor == '\\' && cursor + 1 < end) cursor++; /* What follows a backslash closes nothing. */
        cursor++;
    }
    return cursor;
}

static bool colon_is_next(const char *cursor, const char *end) {
    while (cursor < end && isspace((unsigned char)*cursor)) cursor++;
    return cursor < end && *cursor == ':';
}

/* Return a string member of the payload's outermost object, or an empty span. The payload may be cut short. */
static Span payload_member(Span name) {
    const char *end = payload + payload_length;
    bool key_matches = false;
    int depth = 0;
    for (const char *cursor = payload; cursor < end; cursor++) {
        if (*cursor == '{' || *cursor == '[') depth++;
        if (*cursor == '}' || *cursor == ']') depth--;
        if (*cursor != '"') continue;

        const char *start = cursor + 1;
        cursor = find_closing_quote(start, end);
        if (cursor == end) break;
        if (depth != 1) continue;

        Span text = {start, (size_t)(cursor - start)};
        bool is_key = colon_is_next(cursor + 1, end);
        if (is_key) {
            key_matches = spans_equal(text, name);
        } else if (key_matches) {
            return text;
        }
    }
    return span_of("");
}

/* Empty each `user_email`, which some clients put into every payload and no file of ours may hold. Blanks take its
 * place. This goes by no structure, since the payload may be broken or cut short. */
static void erase_email(void) {
    static const char key[] = "\"user_email\"";
    const size_t key_length = sizeof key - 1;
    char *end = payload + payload_length;
    for (char *cursor = payload; (size_t)(end - cursor) > key_length; cursor++) {
        if (memcmp(cursor, key, key_length) != 0 || !colon_is_next(cursor + key_length, end)) continue;
        char *value = cursor + key_length;
        while (value < end && (*value == ':' || isspace((unsigned char)*value))) value++;
        if (value == end || *value != '"') continue;

        char *text = value + 1;
        size_t length = (size_t)(find_closing_quote(text, end) - text);
        if (text + length < end) length++; /* With its closing quote. */
        memset(text, ' ', length);
        if (length > 0) *text = '"';
    }
}

/* ---- Prepared replies ---- */

/* Return the text of `replies-CLIENT`. It is read anew each time, since a starting daemon may only just write it. */
static Span read_rules(void) {
    static char rules[MAX_RULES];
    static char path[sizeof "replies-" + MAX_WORD];
    Span text = {rules, 0};
    sprintf(path, "replies-%s", client);
    int file = open(path, O_RDONLY);
    if (file < 0) return text;
    ssize_t length = read(file, rules, sizeof rules);
    close(file);
    if (length > 0) text.length = (size_t)length;
    return text;
}

/* Whether the payload meets all of a rule's conditions, which are NAME=VALUE pairs between spaces. */
static bool payload_matches(Span conditions) {
    while (conditions.length > 0) {
        Span condition = take_until(&conditions, ' ');
        Span name = take_until(&condition, '=');
        Span value = condition;
        if (!spans_equal(payload_member(name), value)) return false;
    }
    return true;
}

/* Take lines off `rules` up to the next that applies to the payload, and put that in `rule`. */
static bool take_matching_rule(Span *rules, Rule *rule) {
    while (rules->length > 0) {
        Span line = take_until(rules, '\n');
        Span action = take_until(&line, '\t');
        Span conditions = take_until(&line, '\t');
        if (payload_matches(conditions)) {
            *rule = (Rule){.action = action, .reply = line};
            return true;
        }
    }
    return false;
}

static bool rules_ask_for_long_wait(void) {
    Span rules = read_rules();
    Rule rule;
    while (take_matching_rule(&rules, &rule)) {
        if (span_is(rule.action, "wait")) return true;
    }
    return false;
}

static uint32_t fnv1a_hash(Span text) {
    const uint32_t offset_basis = 2166136261u;
    const uint32_t prime = 16777619u;
    uint32_t hash = offset_basis;
    for (size_t index = 0; index < text.length; index++) {
        hash = (hash ^ (unsigned char)text.start[index]) * prime;
    }
    return hash;
}

/* Leave a marker for a subject, such as a session's id, and return whether it is the first. */
static bool claim_first_time(Span subject) {
    char marker[sizeof TOLD_FOLDER "/01234567"];
    sprintf(marker, TOLD_FOLDER "/%08x", (unsigned)fnv1a_hash(subject));
    mkdir(TOLD_FOLDER, PRIVATE_FOLDER);
    return open(marker, O_CREAT | O_EXCL | O_WRONLY, PRIVATE_FILE) >= 0;
}

/* Print the reply of the first rule that has one to give. */
static void print_prepared_reply(void) {
    Span rules = read_rules();
    Rule rule;
    while (take_matching_rule(&rules, &rule)) {
        Span member_name = rule.action;
        Span verb = take_until(&member_name, ':');
        if (span_is(verb, "always") || (span_is(verb, "once") && claim_first_time(payload_member(member_name)))) {
            print(rule.reply);
            return;
        }
    }
}

/* ---- Waiting ---- */

/* Return how long this call may take in all. */
static int allowed_wait_ms(int64_t spent_ms) {
    /* Every call gets the brief wait. Most are answered within it, and so read no file to learn of a longer one. */
    if (spent_ms < BRIEF_WAIT_MS || !is_hook) return BRIEF_WAIT_MS;
    if (rules_ask_for_long_wait()) return LONG_WAIT_MS;
    /* A spool means that the last call got no answer either: don't stall each one. */
    if (exists(SPOOL_FILE)) return BRIEF_WAIT_MS;
    if (daemon_is_starting) return LONG_WAIT_MS;
    return USUAL_WAIT_MS;
}

static int time_left_ms(void) {
    int64_t spent_ms = monotonic_ms() - began_ms;
    int allowed_ms = allowed_wait_ms(spent_ms);
    if (spent_ms >= allowed_ms) return 0;
    return (int)(allowed_ms - spent_ms);
}

/* Wait until the connection is ready for POLLIN or POLLOUT. Return false if the time runs out. */
static bool wait_until_ready(int connection, short events) {
    for (;;) {
        int timeout_ms = time_left_ms();
        if (timeout_ms == 0) return false;
        struct pollfd watched = {.fd = connection, .events = events};
        if (poll(&watched, 1, timeout_ms) > 0) return true;
    }
}

/* ---- Starting the daemon ---- */

/* Let go of every descriptor but one. The client waits until every pipe that it gave us is closed. */
static void detach_from_client(int kept) {
    int dev_null = open("/dev/null", O_RDWR);
    dup2(dev_null, STDIN_FILENO);
    dup2(dev_null, STDOUT_FILENO);
    dup2(dev_null, STDERR_FILENO);
    for (int descriptor = STDERR_FILENO + 1; descriptor < DESCRIPTORS_TO_CLOSE; descriptor++) {
        if (descriptor != kept) close(descriptor);
    }
    setsid();
}

/* Turn this child process into a command of the `supervisor` beside this program, or else of the one on PATH. */
static void exec_supervisor(const char *argument) {
    char this_program[PATH_MAX] = "";
#ifdef __APPLE__
    uint32_t size = sizeof this_program;
    _NSGetExecutablePath(this_program, &size);
#else
    strcpy(this_program, "/proc/self/exe");
#endif
    char command[PATH_MAX + sizeof "/supervisor"];
    if (realpath(this_program, command)) {
        char *last_slash = strrchr(command, '/');
        strcpy(last_slash, "/supervisor");
        execl(command, command, argument, (char *)NULL);
    }
    execlp("supervisor", "supervisor", argument, (char *)NULL);
    _exit(1);
}

static void exec_daemon(int lock) {
    detach_from_client(lock);
    char lock_number[16];
    sprintf(lock_number, "%d", lock);
    setenv("SUPERVISOR_LOCK_FD", lock_number, true);
    exec_supervisor("daemon");
}

/* Start a daemon if the lock is free. Whoever wins the lock hands it on, so racing shims start just one. */
static void start_daemon(void) {
    int lock = open(LOCK_FILE, O_CREAT | O_RDWR, PRIVATE_FILE);
    if (lock < 0) return;
    if (flock(lock, LOCK_EX | LOCK_NB) == 0) {
        spawned_daemon = true;
        if (fork() == 0) exec_daemon(lock);
    }
    close(lock);
}

/* ---- Asking the daemon ---- */

/* Return a connection, or -1. A hook starts the daemon and waits for it, unless the user has stopped it. */
static int connect_to_daemon(void) {
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = SOCKET_FILE};
    do {
        int connection = socket(AF_UNIX, SOCK_STREAM, 0);
        fcntl(connection, F_SETFL, O_NONBLOCK);
        if (connect(connection, (struct sockaddr *)&address, sizeof address) == 0) return connection;
        close(connection);
        if (!is_hook || exists(STOPPED_FILE)) break;
        if (!spawned_daemon) start_daemon();
        daemon_is_starting = true;
        sleep_ms(CONNECT_RETRY_MS);
    } while (time_left_ms() > 0);
    return -1;
}

/* Drop up to `count` bytes from the front of a part, and return how many of `count` remain. */
static size_t drop_from_front(struct iovec *part, size_t count) {
    size_t dropped = count < part->iov_len ? count : part->iov_len;
    part->iov_base = (char *)part->iov_base + dropped;
    part->iov_len -= dropped;
    return count - dropped;
}

static bool send_request(int connection) {
    char header[MAX_HEADER];
    size_t header_length = format_header(header, payload_length);
    struct iovec unsent[] = {{header, header_length}, {payload, payload_length}};
    while (unsent[0].iov_len > 0 || unsent[1].iov_len > 0) {
        ssize_t sent = writev(connection, unsent, 2);
        if (sent >= 0) {
            size_t sent_of_payload = drop_from_front(&unsent[0], (size_t)sent);
            drop_from_front(&unsent[1], sent_of_payload);
        } else if (errno != EAGAIN || !wait_until_ready(connection, POLLOUT)) {
            return false;
        }
    }
    return true;
}

/* Split `STATUS LENGTH\nBODY` into `reply`, and return whether the whole of it has arrived. */
static bool parse_reply(Span received, Reply *reply) {
    if (memchr(received.start, '\n', received.length) == NULL) return false;
    Span header = take_until(&received, '\n');
    reply->status = take_until(&header, ' ');
    reply->body = received;
    return strtoul(header.start, NULL, 10) == reply->body.length;
}

static Reply error_reply(const char *message) {
    return (Reply){.status = span_of("error"), .body = span_of(message)};
}

/* Return the daemon's reply. If none comes in time, that is an error with no message. */
static Reply ask_daemon(void) {
    int connection = connect_to_daemon();
    if (connection < 0 || !send_request(connection)) return error_reply("");
    size_t length = 0;
    while (length < MAX_REPLY && wait_until_ready(connection, POLLIN)) {
        ssize_t received = read(connection, reply_buffer + length, MAX_REPLY - length);
        if (received <= 0) break;
        length += (size_t)received;
        Reply reply;
        if (parse_reply((Span){reply_buffer, length}, &reply)) return reply;
    }
    return error_reply("");
}

/* ---- Running checks ---- */

static void exec_executor(int link) {
    detach_from_client(link);
    dup2(link, STDIN_FILENO);
    close(link);
    exec_supervisor("run-owed");
}

/* Wait until the link is ready for POLLIN or POLLOUT. Return false once the time left is needed for the answer. */
static bool wait_for_executor(int link, short events) {
    int64_t deadline_ms = began_ms + (int64_t)timeout_seconds * 1000 - KEPT_FOR_THE_ANSWER_MS;
    for (;;) {
        int64_t left_ms = deadline_ms - monotonic_ms();
        if (left_ms <= 0) return false;
        struct pollfd watched = {.fd = link, .events = events};
        if (poll(&watched, 1, (int)left_ms) > 0) return true;
    }
}

static bool send_order(int link, Span order) {
    while (order.length > 0) {
        if (!wait_for_executor(link, POLLOUT)) return false;
        ssize_t sent = write(link, order.start, order.length);
        if (sent <= 0) return false;
        order.start += sent;
        order.length -= (size_t)sent;
    }
    return true;
}

/* Have the daemon's order carried out, and return whether it was. The executor ends its checks as soon as our end of
 * the link closes, so none outlives us, however we are killed. */
static bool run_checks(Span order) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return false;
    int ours = ends[0], theirs = ends[1];
    if (fork() == 0) exec_executor(theirs);
    close(theirs);
    fcntl(ours, F_SETFL, O_NONBLOCK);
    char byte; /* The executor sends one when it is done. */
    bool is_done = send_order(ours, order) && wait_for_executor(ours, POLLIN) && read(ours, &byte, 1) == 1;
    close(ours);
    return is_done;
}

/* ---- The spool ---- */

/* Lock an open spool and tell its size. This also fails if the daemon took the file between our open and our lock. */
static bool lock_spool(int file, off_t *size) {
    struct stat opened, at_path;
    if (flock(file, LOCK_EX | LOCK_NB) != 0) return false;
    if (fstat(file, &opened) != 0 || stat(SPOOL_FILE, &at_path) != 0) return false;
    *size = opened.st_size;
    return opened.st_ino == at_path.st_ino;
}

static void append_request(int file, off_t spool_size) {
    if (spool_size > MAX_SPOOL + SPOOL_RESERVE) return;
    /* When it is full, the payload's start still tells the daemon which session has a gap. */
    size_t body_length = payload_length;
    bool is_full = (size_t)spool_size + payload_length > MAX_SPOOL;
    if (is_full && body_length > STUB_BYTES) body_length = STUB_BYTES;

    char header[MAX_HEADER];
    size_t header_length = format_header(header, body_length);
    struct iovec parts[] = {{header, header_length}, {payload, body_length}};
    if (writev(file, parts, 2) == (ssize_t)(header_length + body_length)) return;
    /* Half a request, as on a full disk, would spoil those that follow it. */
    if (ftruncate(file, spool_size) != 0) perror("supervisor-hook: spool");
}

/* Keep the request for the daemon to log later. */
static void spool_request(void) {
    erase_email();
    for (int attempt = 0; attempt < SPOOL_ATTEMPTS; attempt++) {
        int file = open(SPOOL_FILE, O_CREAT | O_WRONLY | O_APPEND, PRIVATE_FILE);
        if (file < 0) return;
        off_t size;
        if (lock_spool(file, &size)) {
            append_request(file, size);
            close(file);
            return;
        }
        close(file);
        sleep_ms(SPOOL_RETRY_MS);
    }
}

/* ---- The program ---- */

static void handle_failure(Reply reply) {
    if (reply.body.length > 0) fprintf(stderr, "supervisor-hook: %.*s\n", (int)reply.body.length, reply.body.start);
    if (!is_hook) {
        fputs("supervisor: down", stdout);
    } else if (!span_is(reply.status, "invalid")) {
        spool_request();
        print_prepared_reply();
    }
}

static void read_option(const char *option) {
    static const char timeout[] = "--timeout=";
    if (strcmp(option, "--status-line") == 0) is_hook = false;
    if (strncmp(option, timeout, sizeof timeout - 1) != 0) return;
    long seconds = strtol(option + sizeof timeout - 1, NULL, 10);
    if (seconds > 0 && seconds <= MAX_TIMEOUT) timeout_seconds = (int)seconds;
}

int main(int argc, char **argv) {
    if (argc < 2 || !is_word(argv[1])) {
        fputs("usage: supervisor-hook CLIENT [--status-line | --timeout=SECONDS] < payload\n", stderr);
        return 0;
    }
    client = argv[1];
    if (argc > 2) read_option(argv[2]);
    signal(SIGPIPE, SIG_IGN); /* A daemon that dies while we write must not end us too. */

    bool payload_fits = read_payload();
    begin_request("timeout", timeout_seconds);
    if (!enter_state_folder()) {
        perror("supervisor-hook: cannot enter the state folder");
        return 0;
    }

    Reply reply;
    if (payload_fits) {
        reply = ask_daemon();
    } else {
        payload_length = STUB_BYTES;
        reply = error_reply("the payload is over 32 MiB, so this event was not checked");
    }
    if (span_is(reply.status, "run")) {
        begin_request("ran", run_checks(reply.body));
        reply = ask_daemon();
    }
    if (span_is(reply.status, "ok")) {
        print(reply.body);
    } else {
        handle_failure(reply);
    }
    return 0;
}
