# A course's Makefile: three languages, objects, a library, and relocatable device code.
NVCC ?= nvcc
FLAGS = -O2 -arch=sm_75 -std=c++11 -DFACTOR=3 -Xcompiler -Wall,-Wextra

program: main.o kernels.o helper.o libbuffers.a
	$(NVCC) -arch=sm_75 main.o kernels.o helper.o -L. -lbuffers -lcudart -o $@

libbuffers.a: buffers.o
	$(NVCC) -lib $^ -o $@

%.o: %.cu
	$(NVCC) $(FLAGS) -MMD -dc $< -o $@
%.o: %.cpp
	$(NVCC) $(FLAGS) -c $<
%.o: %.c
	$(NVCC) -c $< -o $@
