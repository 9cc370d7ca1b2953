/* With LD_PRELOAD, /dev/video987 is a 640x480 webcam that the files in $WEBCAM describe, and the V4L2 code of OpenCV
 * or ffmpeg drives it. `frame` is what it sees. `state` is its one pixel format (MJPG or YUYV), or `gone`, or `hung`. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((int (*)(long, ...))dlsym(RTLD_NEXT, name))
#define WIDTH 640
#define HEIGHT 480
#define BUFFER (1 << 20)

static int device = -1;
static unsigned queue[VIDEO_MAX_FRAME], queued, dequeued;

static ssize_t read_file(const char *name, void *into, size_t most) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("WEBCAM"), name);
    int file = openat(AT_FDCWD, path, O_RDONLY);
    ssize_t length = read(file, into, most);
    close(file);
    return length;
}

static int state_is(const char *word) {
    char state[4];
    return read_file("state", state, 4) == 4 && !memcmp(state, word, 4);
}

static int fail(int reason) {
    errno = reason;
    return -1;
}

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = va_arg(rest, mode_t);
    va_end(rest);
    if (strcmp(path, "/dev/video987")) return openat(AT_FDCWD, path, flags, mode);
    if (state_is("gone")) return fail(ENOENT);
    device = memfd_create("webcam", 0);
    return ftruncate(device, VIDEO_MAX_FRAME * BUFFER) ? -1 : device;
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

int select(int count, fd_set *reading, fd_set *writing, fd_set *failing, struct timeval *timeout) {
    int waits_for_a_frame = device >= 0 && count == device + 1 && reading && state_is("hung");
    return REAL("select")(count, waits_for_a_frame ? NULL : reading, writing, failing, timeout);
}

static int dequeue(struct v4l2_buffer *buffer) {
    static char frame[BUFFER];
    usleep(1000000 / 12);
    if (queued == dequeued || state_is("hung")) return fail(EAGAIN);
    buffer->index = queue[dequeued++ % VIDEO_MAX_FRAME];
    buffer->length = BUFFER;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    buffer->timestamp = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    buffer->bytesused = read_file("frame", frame, BUFFER);
    return pwrite(device, frame, buffer->bytesused, buffer->index * BUFFER) < 0 ? -1 : 0;
}

int ioctl(int file, unsigned long request, void *argument) {
    struct v4l2_buffer *buffer = argument;
    if (file != device || _IOC_TYPE(request) != 'V') return REAL("ioctl")(file, request, argument);
    if (state_is("gone")) return fail(ENODEV);
    switch ((unsigned)request) {
    case VIDIOC_QUERYCAP:
        ((struct v4l2_capability *)argument)->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
        return 0;
    case VIDIOC_S_FMT:
    case VIDIOC_G_FMT: /* a driver answers with the nearest mode that it has */
        ((struct v4l2_format *)argument)->fmt.pix = (struct v4l2_pix_format){
            .width = WIDTH,
            .height = HEIGHT,
            .pixelformat = state_is("YUYV") ? V4L2_PIX_FMT_YUYV : V4L2_PIX_FMT_MJPEG,
        };
        return 0;
    case VIDIOC_REQBUFS:
        queued = dequeued = 0;
        return 0;
    case VIDIOC_QUERYBUF:
        buffer->length = BUFFER;
        buffer->m.offset = buffer->index * BUFFER;
        return 0;
    case VIDIOC_QBUF:
        queue[queued++ % VIDEO_MAX_FRAME] = buffer->index;
        return 0;
    case VIDIOC_DQBUF:
        return dequeue(buffer);
    case VIDIOC_G_PARM:
    case VIDIOC_S_PARM:
        ((struct v4l2_streamparm *)argument)->parm.capture.timeperframe = (struct v4l2_fract){1, 12};
        return 0;
    case VIDIOC_G_INPUT:
    case VIDIOC_ENUMINPUT:
    case VIDIOC_STREAMON:
    case VIDIOC_STREAMOFF:
        return 0;
    }
    return fail(EINVAL);
}
