// Preloaded, it makes every file system but /dev/shm one without flock, as Cray's DVS is.

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

extern "C" int flock(int descriptor, int operation) {
  struct stat file = {};
  struct stat memory = {};
  if (fstat(descriptor, &file) == 0 && stat("/dev/shm", &memory) == 0 &&
      file.st_dev == memory.st_dev) {
    return static_cast<int>(syscall(SYS_flock, descriptor, operation));
  }
  errno = ENOSYS;
  return -1;
}
