//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// A mask has one bit for each byte of a block, with the first byte lowest.
//
//	SI   the block           DI   the last place where a block may start
//	R8   the operands        R9   1 if the block starts with an escaped byte
//	R10  0 while plain       R11  the mask of every other byte, from the first
//	AX   quotes              BX   backslashes, then escaped bytes
//	CX   faults              DX   bytes that are not plain

// HEX sets mask to the hexadecimal digits among the 32 bytes at from.
#define HEX(from, mask) \
	VMOVDQU   from, Y1                  \
	VPOR      operands_space(R8), Y1, Y2 \
	VPSUBB    operands_zero(R8), Y1, Y1 \
	VPSUBB    operands_a(R8), Y2, Y2    \
	VPMINUB   operands_nine(R8), Y1, Y3 \
	VPMINUB   operands_five(R8), Y2, Y4 \
	VPCMPEQB  Y1, Y3, Y1                \
	VPCMPEQB  Y2, Y4, Y2                \
	VPOR      Y1, Y2, Y1                \
	VPMOVMSKB Y1, mask

// func scanBlocks(data []byte, i int) (next int, plain, isClosed bool)
TEXT ·scanBlocks(SB), NOSPLIT, $0-42
	MOVQ data_base+0(FP), SI
	MOVQ data_len+8(FP), DI
	LEAQ -(const_blockSize+const_lookAhead)(SI)(DI*1), DI
	ADDQ i+24(FP), SI
	LEAQ ·vectors(SB), R8
	XORL R9, R9
	XORL R10, R10
	MOVL $0x55555555, R11
	CMPQ SI, DI
	JGT  unclosed

	// Most strings are short and plain: the first byte that is special is their quote.
	VMOVDQU   operands_space(R8), Y8
	VMOVDQU   (SI), Y0
	VPCMPEQB  operands_quote(R8), Y0, Y1
	VPCMPEQB  operands_backslash(R8), Y0, Y2
	VPCMPGTB  Y0, Y8, Y3 // signed, so also what is not ASCII
	VPOR      Y2, Y3, Y2
	VPMOVMSKB Y1, AX
	VPMOVMSKB Y2, DX
	LEAL      -1(DX), CX
	XORL      DX, CX
	TESTL     AX, CX
	JNZ       closed

	VPXOR   Y9, Y9, Y9
	VMOVDQU operands_xC0(R8), Y10
	VMOVDQU operands_xA0(R8), Y11
	VMOVDQU operands_x90(R8), Y12
	VMOVDQU operands_escapes(R8), Y13

block:
	VMOVDQU (SI), Y0
	VMOVDQU -1(SI), Y7

	// UTF-8: a byte is a continuation exactly where one of the three before it asks for one.
	VMOVDQU  -2(SI), Y2
	VMOVDQU  -3(SI), Y3
	VPSUBUSB operands_xBF(R8), Y7, Y1
	VPSUBUSB operands_xDF(R8), Y2, Y2
	VPSUBUSB operands_xEF(R8), Y3, Y3
	VPOR     Y2, Y1, Y1
	VPOR     Y3, Y1, Y1
	VPCMPEQB Y9, Y1, Y1  // none is asked for
	VPCMPGTB Y0, Y10, Y2 // it is one
	VPCMPEQB Y1, Y2, Y6

	// Below A0 it may not follow E0 (overlong), and from there not ED (a surrogate).
	VPCMPGTB Y0, Y11, Y1
	VPAND    operands_x0D(R8), Y1, Y1
	VPXOR    operands_xED(R8), Y1, Y1
	VPCMPEQB Y7, Y1, Y1
	VPOR     Y1, Y6, Y6

	// Below 90 it may not follow F0 (overlong), and from there not F4 (too large).
	VPCMPGTB Y0, Y12, Y1
	VPAND    operands_x04(R8), Y1, Y1
	VPXOR    operands_xF4(R8), Y1, Y1
	VPCMPEQB Y7, Y1, Y1
	VPOR     Y1, Y6, Y6

	// C0, C1 and F5 to FF start nothing.
	VPAND    operands_xFE(R8), Y0, Y1
	VPCMPEQB Y10, Y1, Y1
	VPMAXUB  operands_xF5(R8), Y0, Y2
	VPCMPEQB Y0, Y2, Y2
	VPOR     Y1, Y6, Y6
	VPOR     Y2, Y6, Y6

	// Control characters are faults too.
	VPCMPGTB  Y0, Y8, Y1
	VPANDN    Y1, Y0, Y1
	VPOR      Y1, Y6, Y6
	VPMOVMSKB Y6, CX

	VPCMPEQB  operands_quote(R8), Y0, Y1
	VPCMPEQB  operands_backslash(R8), Y0, Y2
	VPMOVMSKB Y1, AX
	VPMOVMSKB Y2, BX
	VPMOVMSKB Y0, DX
	ORL       BX, DX

	// R13 is the bytes that a backslash may escape by themselves.
	VPSHUFB   Y0, Y13, Y2
	VPCMPEQB  Y0, Y2, Y2
	VPCMPEQB  operands_r(R8), Y0, Y3
	VPOR      Y2, Y1, Y1
	VPOR      Y3, Y1, Y1
	VPMOVMSKB Y1, R13

	// In a run of backslashes every other one escapes, from the first. Adding
	// a run's first bit clears the run, which marks those that start at even places.
	ANDNL BX, R9, BX
	LEAL  (BX)(BX*1), R12
	ANDNL BX, R12, R12
	ANDL  R11, R12
	ADDL  BX, R12
	XORL  R11, R12
	ANDL  R12, BX
	LEAQ  (R9)(BX*2), BX
	MOVQ  BX, R9
	SHRQ  $32, R9

	ANDNL AX, BX, AX
	ANDNL BX, R13, BX
	JNZ   unicode

judge:
	MOVL  AX, R12
	ORL   CX, R12
	JNZ   stop
	ORL   DX, R10
	ADDQ  $const_blockSize, SI
	CMPQ  SI, DI
	JLE   block
	SUBQ  R9, SI

unclosed:
	MOVB $0, isClosed+41(FP)
	JMP  done

unicode:
	// The escaped bytes that are left must be a 'u' before four digits.
	HEX(1(SI), R12)
	HEX(4(SI), R13)
	SHLQ      $3, R13
	ORQ       R13, R12
	MOVQ      R12, R13
	SHRQ      $1, R13
	ANDQ      R13, R12
	MOVQ      R12, R13
	SHRQ      $2, R13
	ANDQ      R13, R12
	VPCMPEQB  operands_u(R8), Y0, Y1
	VPMOVMSKB Y1, R13
	ANDL      R13, R12
	ANDNL     BX, R12, BX
	ORL       BX, CX
	JMP       judge

stop:
	// Only the bytes up to the first quote belong to the string.
	BLSMSKL AX, R12
	TESTL   R12, CX
	JNZ     fault
	ANDL    R12, DX
	ORL     DX, R10

closed:
	TZCNTL AX, AX
	ADDQ   AX, SI
	MOVB   $1, isClosed+41(FP)

done:
	VZEROUPPER
	SUBQ  data_base+0(FP), SI
	MOVQ  SI, next+32(FP)
	TESTL R10, R10
	SETEQ plain+40(FP)
	RET

fault:
	MOVQ data_base+0(FP), SI
	ADDQ i+24(FP), SI
	XORL R10, R10
	JMP  unclosed
