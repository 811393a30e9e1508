// A plugin for QEMU 7 that counts the guest's instructions in a file, which the guest can map too.
#include <fcntl.h>
#include <sys/mman.h>

#include <cstddef>
#include <cstdint>

// QEMU's packages leave out its header.
extern "C" {
using TranslationCallback = void (*)(std::uint64_t plugin, void* block);
void qemu_plugin_register_vcpu_tb_trans_cb(std::uint64_t plugin, TranslationCallback callback);
void qemu_plugin_register_vcpu_tb_exec_inline(void* block, int operation, void* total,
                                              std::uint64_t amount);
std::size_t qemu_plugin_tb_n_insns(const void* block);
}

namespace {

constexpr int kAdd = 0;

void*& total() {
  static void* mapped = nullptr;
  return mapped;
}

void on_translation(std::uint64_t /*plugin*/, void* block) {
  qemu_plugin_register_vcpu_tb_exec_inline(block, kAdd, total(), qemu_plugin_tb_n_insns(block));
}

}  // namespace

extern "C" {

int qemu_plugin_version = 1;  // NOLINT: QEMU looks for this name

int qemu_plugin_install(std::uint64_t plugin, const void* /*info*/, int /*count*/,
                        char** /*arguments*/) {
  const int file = open("instructions", O_RDWR);
  total() = mmap(nullptr, sizeof(std::uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (total() == MAP_FAILED) return 1;
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
  return 0;
}
}
