/* supervisor-hook: forward stdin to the daemon and print its reply. Always exits 0.
 * It knows no client and no gate: what to say when the daemon is silent comes from a file that the
 * daemon wrote earlier. shim.py and recovery.py are its twin; docs/protocol.md has the formats. */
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

enum { MAX_PAYLOAD = 32 << 20, MAX_SPOOL = 64 << 20, SPOOL_RESERVE = 4 << 20, STUB_BYTES = 1024 };
enum { BRIEF_WAIT_MS = 300, USUAL_WAIT_MS = 3000, LONG_WAIT_MS = 8000 };
enum { MAX_REPLY = 1 << 20, MAX_FIELDS = 500, MAX_HEADER = 600 };

typedef struct {
    const char *start;
    size_t length;
} Span;

extern char **environ;
static char payload[MAX_PAYLOAD + 1], reply[MAX_REPLY + 1], fields[MAX_FIELDS];
static size_t payload_length;
static const char *client;
static bool is_hook, starting, spawned;
static int64_t began_ms;

static int64_t microseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static bool exists(const char *path) { return access(path, F_OK) == 0; }

static bool is_word(const char *text) {
    const char *end = text;
    while (isalnum((unsigned char)*end)) end++;
    return end > text && !*end && end - text < 64;
}

static void print(const char *text, size_t length) {
    for (ssize_t done; length && (done = write(1, text, length)) > 0; text += done) length -= (size_t)done;
}

/* The request */

static bool read_payload(void) {
    for (;;) {
        char *into = payload_length > MAX_PAYLOAD ? reply : payload + payload_length;
        ssize_t got = read(0, into, into == reply ? MAX_REPLY : sizeof payload - payload_length);
        if (got < 0 && (errno == EINTR || errno == EAGAIN)) {
            poll(&(struct pollfd){0, POLLIN, 0}, 1, -1);
        } else if (got <= 0) {
            return payload_length <= MAX_PAYLOAD;
        } else if (into != reply) {
            payload_length += (size_t)got;
        }
    }
}

static void describe_request(void) {
    long long now = microseconds(CLOCK_REALTIME);
    size_t used = (size_t)sprintf(fields, "client=%s id=%llx-%x time=%lld", client, now, (unsigned)getpid(), now);
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        bool wanted = equals && equals - *entry >= 8 && !memcmp(equals - 8, "ATTENDED", 8) && is_word(equals + 1);
        if (wanted && used + strlen(*entry) + 2 <= sizeof fields) used += (size_t)sprintf(fields + used, " %s", *entry);
    }
}

static size_t write_header(char *header, size_t length) {
    return (size_t)sprintf(header, "supervisor/1 %s %zu %s\n", is_hook ? "hook" : "status-line", length, fields);
}

/* A socket's path is limited to about 100 bytes; from inside the folder it always fits. */
static bool enter_state_folder(void) {
    static char path[PATH_MAX], absolute[PATH_MAX];
    const char *own = getenv("SUPERVISOR_HOME"), *xdg = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (own && *own && *own != '/') {
        mkdir(own, 0700);
        if (realpath(own, absolute)) setenv("SUPERVISOR_HOME", own = absolute, 1);
    }
    int length = own && *own   ? snprintf(path, sizeof path, "%s/state", own)
                 : xdg && *xdg ? snprintf(path, sizeof path, "%s/supervisor", xdg)
                               : snprintf(path, sizeof path, "%s/.local/state/supervisor", home ? home : "");
    if (length >= (int)sizeof path) return errno = ENAMETOOLONG, false;
    if (chdir(path) == 0) return true;
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(path, 0700);
    }
    mkdir(path, 0700);
    return chdir(path) == 0;
}

/* Prepared replies */

static bool equal(Span left, Span right) {
    return left.length == right.length && !memcmp(left.start, right.start, left.length);
}

static Span span(const char *text) { return (Span){text, strlen(text)}; }

/* Take the text before the next separator off the front of `rest`. */
static Span take(Span *rest, char separator) {
    const char *found = memchr(rest->start, separator, rest->length);
    Span head = {rest->start, found ? (size_t)(found - rest->start) : rest->length};
    size_t used = head.length + (found != NULL);
    *rest = (Span){rest->start + used, rest->length - used};
    return head;
}

/* A string member of the payload's outermost object, also where the payload is cut short. */
static Span member(Span name) {
    const char *end = payload + payload_length;
    bool wanted = false;
    int depth = 0;
    for (const char *at = payload; at < end; at++) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (*at != '"') continue;
        const char *start = ++at;
        while (at < end && *at != '"') at += *at == '\\' && at + 1 < end ? 2 : 1;
        if (at >= end || depth != 1) continue;
        Span text = {start, (size_t)(at - start)};
        const char *next = at + 1;
        while (next < end && isspace((unsigned char)*next)) next++;
        if (next < end && *next == ':') wanted = equal(text, name);
        else if (wanted) return text;
    }
    return span("");
}

static Span prepared_rules(void) {
    static char rules[1 << 16], path[80];
    sprintf(path, "replies-%s", client);
    int file = open(path, O_RDONLY);
    ssize_t length = file < 0 ? 0 : read(file, rules, sizeof rules);
    if (file >= 0) close(file);
    return (Span){rules, length > 0 ? (size_t)length : 0};
}

static bool next_matching_rule(Span *rules, Span *action, Span *answer) {
    while (rules->length) {
        *answer = take(rules, '\n');
        *action = take(answer, '\t');
        bool matches = true;
        for (Span conditions = take(answer, '\t'); matches && conditions.length;) {
            Span value = take(&conditions, ' '), key = take(&value, '=');
            matches = equal(member(key), value);
        }
        if (matches) return true;
    }
    return false;
}

static bool deserves_long_wait(void) {
    Span rules = prepared_rules(), action, answer;
    while (next_matching_rule(&rules, &action, &answer))
        if (equal(action, span("wait"))) return true;
    return false;
}

static bool first_time_for(Span subject) {
    uint32_t hash = 2166136261u;
    for (size_t at = 0; at < subject.length; at++) hash = (hash ^ (unsigned char)subject.start[at]) * 16777619u;
    char marker[16];
    sprintf(marker, "told/%08x", (unsigned)hash);
    mkdir("told", 0700);
    return open(marker, O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0;
}

static void print_prepared_reply(void) {
    Span rules = prepared_rules(), action, answer;
    while (next_matching_rule(&rules, &action, &answer)) {
        Span verb = take(&action, ':');
        if (equal(verb, span("always")) || (equal(verb, span("once")) && first_time_for(member(action)))) {
            print(answer.start, answer.length);
            return;
        }
    }
}

/* The daemon */

static int time_left_ms(void) {
    int64_t spent = microseconds(CLOCK_MONOTONIC) / 1000 - began_ms;
    /* A spool means that the last call got no answer either: don't stall each one. */
    int allowed = spent < BRIEF_WAIT_MS || !is_hook ? BRIEF_WAIT_MS
                  : deserves_long_wait()            ? LONG_WAIT_MS
                  : exists("spool")                 ? BRIEF_WAIT_MS
                  : starting                        ? LONG_WAIT_MS
                                                    : USUAL_WAIT_MS;
    return spent < allowed ? (int)(allowed - spent) : 0;
}

static bool wait_for(int link, short readiness) {
    for (int left; (left = time_left_ms());)
        if (poll(&(struct pollfd){link, readiness, 0}, 1, left) > 0) return true;
    return false;
}

static void become_daemon(int lock) {
    char own[PATH_MAX] = "", command[PATH_MAX + 16], number[16];
#ifdef __APPLE__
    _NSGetExecutablePath(own, &(uint32_t){sizeof own});
#else
    strcpy(own, "/proc/self/exe");
#endif
    int null = open("/dev/null", O_RDWR);
    for (int descriptor = 0; descriptor < 3; descriptor++) dup2(null, descriptor);
    /* The client waits until every pipe that it gave us is closed. */
    for (int descriptor = 3; descriptor < 1024; descriptor++)
        if (descriptor != lock) close(descriptor);
    sprintf(number, "%d", lock);
    setenv("SUPERVISOR_LOCK_FD", number, 1);
    setsid();
    if (realpath(own, command)) {
        strcpy(strrchr(command, '/'), "/supervisor");
        execl(command, command, "daemon", (char *)NULL);
    }
    execlp("supervisor", "supervisor", "daemon", (char *)NULL);
    _exit(1);
}

/* Whoever wins the lock hands it on to the daemon, so racing shims start just one. */
static void start_daemon(void) {
    int lock = open("lock", O_CREAT | O_RDWR, 0600);
    if (lock < 0) return;
    spawned = flock(lock, LOCK_EX | LOCK_NB) == 0;
    if (spawned && fork() == 0) become_daemon(lock);
    close(lock);
}

static int connect_to_daemon(void) {
    struct sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = "socket"};
    do {
        int link = socket(AF_UNIX, SOCK_STREAM, 0);
        fcntl(link, F_SETFL, O_NONBLOCK);
        if (connect(link, (struct sockaddr *)&address, sizeof address) == 0) return link;
        close(link);
        if (!is_hook || exists("stopped")) break;
        if (!spawned) start_daemon();
        starting = true;
        poll(NULL, 0, 10);
    } while (time_left_ms());
    return -1;
}

static bool send_request(int link) {
    char header[MAX_HEADER];
    struct iovec parts[] = {{header, write_header(header, payload_length)}, {payload, payload_length}};
    while (parts[0].iov_len + parts[1].iov_len) {
        ssize_t sent = writev(link, parts, 2);
        if (sent < 0 && (errno != EAGAIN || !wait_for(link, POLLOUT))) return false;
        for (int part = 0; part < 2 && sent > 0; part++) {
            size_t used = (size_t)sent < parts[part].iov_len ? (size_t)sent : parts[part].iov_len;
            parts[part] = (struct iovec){(char *)parts[part].iov_base + used, parts[part].iov_len - used};
            sent -= (ssize_t)used;
        }
    }
    return true;
}

static bool ask_daemon(Span *status, Span *body) {
    int link = connect_to_daemon();
    if (link < 0 || !send_request(link)) return false;
    for (size_t received = 0; received < MAX_REPLY && wait_for(link, POLLIN);) {
        ssize_t got = read(link, reply + received, MAX_REPLY - received);
        if (got <= 0) return false;
        received += (size_t)got;
        if (!memchr(reply, '\n', received)) continue;
        *body = (Span){reply, received};
        Span header = take(body, '\n');
        *status = take(&header, ' ');
        if (strtoul(header.start, NULL, 10) == body->length) return true;
    }
    return false;
}

static void spool(void) {
    for (int attempt = 0; attempt < 100; attempt++) {
        int file = open("spool", O_CREAT | O_WRONLY | O_APPEND, 0600);
        struct stat held, named;
        if (file < 0) return;
        /* The daemon may take the file between our open and our lock. */
        if (flock(file, LOCK_EX | LOCK_NB) || fstat(file, &held) || stat("spool", &named) || held.st_ino != named.st_ino) {
            close(file);
            poll(NULL, 0, 5);
            continue;
        }
        /* When it is full, the payload's start still tells the daemon which session has a gap. */
        bool fits = (size_t)held.st_size + payload_length <= MAX_SPOOL || payload_length < STUB_BYTES;
        size_t length = fits ? payload_length : STUB_BYTES;
        char header[MAX_HEADER];
        struct iovec parts[] = {{header, write_header(header, length)}, {payload, length}};
        if (held.st_size <= MAX_SPOOL + SPOOL_RESERVE && writev(file, parts, 2) != (ssize_t)(parts[0].iov_len + length))
            if (ftruncate(file, held.st_size)) perror("supervisor-hook: spool");
        close(file);
        return;
    }
}

int main(int count, char **arguments) {
    if (count < 2 || !is_word(arguments[1])) {
        fputs("usage: supervisor-hook CLIENT [--status-line] < payload\n", stderr);
        return 0;
    }
    client = arguments[1];
    is_hook = count < 3 || strcmp(arguments[2], "--status-line");
    signal(SIGPIPE, SIG_IGN);
    bool whole = read_payload();
    began_ms = microseconds(CLOCK_MONOTONIC) / 1000;
    describe_request();
    if (!enter_state_folder()) {
        perror("supervisor-hook: cannot enter the state folder");
        return 0;
    }
    Span status, body;
    if (!whole) {
        payload_length = STUB_BYTES;
        status = span("error"), body = span("the payload is over 32 MiB, so this event was not checked");
    } else if (!ask_daemon(&status, &body)) {
        status = span("error"), body = span("");
    }
    if (equal(status, span("ok"))) {
        print(body.start, body.length);
        return 0;
    }
    if (body.length) fprintf(stderr, "supervisor-hook: %.*s\n", (int)body.length, body.start);
    if (!is_hook) {
        fputs("supervisor: down", stdout);
    } else if (!equal(status, span("invalid"))) {
        spool();
        print_prepared_reply();
    }
    return 0;
}
