// GCM on a table of packets. Arguments: the table, and the packets, which are turned in place.
#include <fulgurite/aes.h>

// Its packet is a key, a nonce, associated data, text and a tag, with no padding.
typedef struct {
  uint32_t coupling, decrypt, key_bytes, nonce_bytes, associated_bytes, text_bytes;
  int32_t status;
} Call;

int main(void) {
  static fg_gcm gcm;
  Call* calls = fg_argument(0).data;
  uint8_t* next = fg_argument(1).data;
  for (Call* call = calls; call != calls + fg_argument(0).bytes / sizeof(Call); ++call) {
    uint8_t *nonce = next + call->key_bytes, *associated = nonce + call->nonce_bytes;
    uint8_t *text = associated + call->associated_bytes, *tag = text + call->text_bytes;
    const fg_gcm_header header = {nonce, call->nonce_bytes, associated, call->associated_bytes};
    fg_gcm_init(&gcm, next, call->key_bytes, call->coupling);
    call->status = call->decrypt ? fg_gcm_decrypt(&gcm, &header, text, text, call->text_bytes, tag)
                                 : fg_gcm_encrypt(&gcm, &header, text, text, call->text_bytes, tag);
    next = tag + 16;
  }
  fg_gcm_wipe(&gcm);
  const fg_gcm_header header = {next - 12, 12, NULL, 0};
  return gcm.hash_key[0] || fg_gcm_encrypt(&gcm, &header, NULL, NULL, 0, next - 16) == 0;
}
