/* The executable of src/lto/worker, as bytes. The build defines WORKER_FILE. */
    .section .rodata.worker, "a"
    .globl worker_program_start, worker_program_end
    .hidden worker_program_start, worker_program_end
worker_program_start:
    .incbin WORKER_FILE
worker_program_end:

    .section .note.GNU-stack, "", %progbits
