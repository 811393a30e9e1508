// A reply's nonce is its request's, with another first byte. A replayed request thus gets the very
// same reply, and no nonce ever covers two texts. So the server needs no counter and no randomness.
#include <string.h>

#include "crypto/helper.h"
#include "crypto/modes/ccm.h"
#include "net/sock/udp.h"
#include "secure_echo.h"
#include "thread.h"

enum { kNumberBytes = 12, kTagBytes = 16, kLengthBytes = 2, kLongestMessage = 1024 };
enum { kRequest, kReply };

static sock_udp_t sock;
static char stack[THREAD_STACKSIZE_DEFAULT + 512];
static _Alignas(4) uint8_t datagram[kNumberBytes + kLongestMessage + kTagBytes];
static _Alignas(4) uint8_t message[kLongestMessage];

// Turns the datagram into its reply, which is as long.
static bool answer(const cipher_t* cipher, size_t bytes) {
  if (bytes <= kNumberBytes + kTagBytes) return false;
  uint8_t nonce[1 + kNumberBytes] = {kRequest}, *sealed = datagram + kNumberBytes;
  memcpy(nonce + 1, datagram, kNumberBytes);
  int length = cipher_decrypt_ccm(cipher, NULL, 0, kTagBytes, kLengthBytes, nonce, sizeof nonce,
                                  sealed, bytes - kNumberBytes, message);
  if (length > 0) {
    nonce[0] = kReply;
    length = cipher_encrypt_ccm(cipher, NULL, 0, kTagBytes, kLengthBytes, nonce, sizeof nonce,
                                message, length, sealed);
  }
  crypto_secure_wipe(message, bytes - kNumberBytes - kTagBytes);
  return length > 0;
}

static void* serve(void* argument) {
  const cipher_t* cipher = argument;
  for (;;) {
    sock_udp_ep_t client;
    const ssize_t bytes = sock_udp_recv(&sock, datagram, sizeof datagram, SOCK_NO_TIMEOUT, &client);
    if (bytes > 0 && (!cipher->interface || answer(cipher, bytes))) {
      sock_udp_send(&sock, datagram, bytes, &client);
    }
  }
  return NULL;
}

int secure_echo_start(const cipher_t* cipher) {
  const sock_udp_ep_t local = {.family = AF_INET6, .port = SECURE_ECHO_PORT};
  const int error = sock_udp_create(&sock, &local, NULL, 0);
  if (error) return error;
  const kernel_pid_t pid =
      thread_create(stack, sizeof stack, THREAD_PRIORITY_MAIN - 1, 0, serve, (void*)cipher, "echo");
  return pid < 0 ? pid : 0;
}
