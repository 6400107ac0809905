/* A storage provider decides where a slot's memory is, and gives each side a buffer for it. */
#ifndef TXF_TRANSPORT_STORAGE_PROVIDER_H
#define TXF_TRANSPORT_STORAGE_PROVIDER_H

#include "transport/pass.h"

typedef struct txf_storage_provider {
    /* Fails if the two devices cannot use this storage, judging by their capabilities alone. It is
     * null for host memory, which any pair can use. */
    txf_result (*check_support)(txf_device *from, txf_device *to, txf_error *error);
    /* Optional. It is called before `bind_sender`, outside any task. */
    void (*prepare_receiver)(const txf_send_pass *pass);
    /* These allocate or import the slot's memory if necessary, and call txf_transfer_pass_bind.
     * They run within a task of the pass's device. */
    txf_result (*bind_sender)(txf_send_pass *pass, txf_error *error);
    txf_result (*bind_receiver)(txf_receive_pass *pass, txf_error *error);
} txf_storage_provider;

/* Host memory, which each side reaches by its txf_access_path. */
extern const txf_storage_provider txf_host_storage;
/* Exported memory on one GPU, which both sides import. */
extern const txf_storage_provider txf_shared_storage;
/* The sender's device memory, which the receiver reads by peer access. */
extern const txf_storage_provider txf_peer_storage;
/* Like txf_peer_storage on one GPU, where one side's buffer is registered with the other's API. */
extern const txf_storage_provider txf_registered_storage;

#endif
