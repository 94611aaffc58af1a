" Syntax of MIL, the program text inside Core ML models.
if exists('b:current_syntax')
  finish
endif

syntax iskeyword @,48-57,_,@-@

syntax keyword milKeyword program BLOBFILE
syntax keyword milKeyword func nextgroup=milFunction skipwhite
syntax keyword milBoolean true false
syntax keyword milType bool string fp16 fp32 fp64 bf16 fp8e4m3fn fp8e5m2 int4 int8 int16 int32 int64
syntax keyword milType uint1 uint2 uint3 uint4 uint6 uint8 uint16 uint32 uint64

" Where two of these match at one place, the later wins.
syntax match milOp /\<\h\k*\ze\s*\%(<\k\+>\s*\)\=(/
syntax match milType /\<\%(tensor\|list\|tuple\|dict\|state\|\%(tensor\|circular\|pixel\)_buffer\)\ze\s*</
syntax match milArgument /\%([([,]\s*\)\@20<=\<\h\k*\ze\s*=/
syntax match milOpset /<\@1<=ios\d\+\ze>/
syntax match milNumber /-\=\<\%(0[xX]\x\+\%(\%(\.\x*\)\=[pP][+-]\=\d\+\)\=\|\d\+\%(\.\d*\)\=\%([eE][+-]\=\d\+\)\=\|inf\|nan\)\k\@!/
syntax match milDimension /?\|\.\.\./
syntax match milFunction /\h\k*/ contained
syntax region milString start=/"/ skip=/\\./ end=/"\|$/
syntax match milComment "//.*" contains=@Spell
syntax region milComment start="/\*" end="\*/" contains=@Spell
syntax sync ccomment milComment

highlight default link milKeyword Keyword
highlight default link milBoolean Boolean
highlight default link milType Type
highlight default link milOp Function
highlight default link milFunction Function
highlight default link milArgument Label
highlight default link milOpset PreProc
highlight default link milNumber Number
highlight default link milDimension Special
highlight default link milString String
highlight default link milComment Comment

let b:current_syntax = 'mil'
