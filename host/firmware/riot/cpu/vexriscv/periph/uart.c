// RIOT's UART is the console: a queue in each direction, between the core and the host.
#include "periph/uart.h"

#include "hardware.h"
#include "irq.h"
#include "stdio_base.h"

enum { kMostBytesAtOnce = 256 };  // after which a timer that is due gets its turn

static uart_isr_ctx_t receiver;
static bool listening;

static void listen(bool on) {
  const unsigned state = irq_disable();
  listening = on && receiver.rx_cb;
  fg_console_interrupts(listening);
  irq_restore(state);
}

int uart_init(uart_t uart, uint32_t baud, uart_rx_cb_t rx_cb, void* arg) {
  (void)baud;
  if (uart >= UART_NUMOF) return UART_NODEV;
  listen(false);
  receiver = (uart_isr_ctx_t){.rx_cb = rx_cb, .arg = arg};
  listen(true);
  return UART_OK;
}

void uart_write(uart_t uart, const uint8_t* data, size_t len) {
  (void)uart;
  while (len--) REGISTER(FG_RISCV_CONSOLE) = *data++;
}

void uart_poweron(uart_t uart) { (void)uart, listen(true); }

void uart_poweroff(uart_t uart) { (void)uart, listen(false); }

// Bytes come far faster than on a wire. So they stay in the queue while stdin has no room.
void uart_isr(void) {
  for (unsigned count = 0; listening && count < kMostBytesAtOnce; ++count) {
    if (IS_USED(MODULE_STDIN) && tsrb_full(&stdin_isrpipe.tsrb)) {
      listen(false);
      return;
    }
    const int byte = fg_console_read();
    if (byte < 0) return;
    receiver.rx_cb(receiver.arg, byte);
  }
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name
ssize_t __real_stdio_read(void* buffer, size_t most);

// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name
ssize_t __wrap_stdio_read(void* buffer, size_t most) {
  if (!listening) listen(true);  // stdio_clear_stdin may have made room
  const ssize_t count = __real_stdio_read(buffer, most);
  if (!listening) listen(true);
  return count;
}
