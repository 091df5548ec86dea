#!/bin/sh
# Runs this package's tests on an emulated Skylake-X, for machines without AVX-512.
# It boots a Linux in Bochs that runs nothing else, and takes a few minutes.
#
#   apt-get install bochs bochs-term bochsbios vgabios isolinux syslinux-common genisoimage cpio busybox-static
#   internal/kernel/emulate-avx512.sh /boot/vmlinuz-VERSION [TEST FLAG...]
set -eu
linux=${1:?name a Linux kernel image}
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/cd"
cp "$linux" "$work/cd/linux"
CGO_ENABLED=0 GOOS=linux GOARCH=amd64 go test -C "$(dirname "$0")" -c -o "$work/test"
cd "$work"
cp /bin/busybox .
# The pause lets the serial port catch up before the machine stops.
printf '#!/busybox sh\n/test "$@"\n/busybox sleep 2\n' >init
chmod +x init
printf '%s\n' init test busybox | cpio --quiet -o -H newc >cd/initrd
cp /usr/lib/ISOLINUX/isolinux.bin /usr/lib/syslinux/modules/bios/ldlinux.c32 cd
# Linux needs only the plain form of XSAVE from the emulator.
cat >cd/isolinux.cfg <<END
default linux initrd=initrd console=ttyS0,115200 quiet mitigations=off clearcpuid=xsaves,xsavec panic=-1 reboot=t STRATA_KERNEL=avx512 -- -test.v $*
END
genisoimage -quiet -o cd.iso -b isolinux.bin -no-emul-boot -boot-load-size 4 -boot-info-table cd
cat >bochsrc <<END
cpu: model=corei7_skylake_x, ips=200000000, reset_on_triple_fault=0
megs: 512
display_library: term
ata0-master: type=cdrom, path=cd.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=serial
sound: driver=dummy
speaker: enabled=0
log: /dev/null
panic: action=fatal
END
printf 'continue\nquit\n' >commands
TERM=vt100 bochs -q -f bochsrc -rc commands </dev/null >screen 2>&1 || true
sed '/Kernel panic/,$d' serial || cat screen
grep -q '^PASS' serial && grep -q -- '--- PASS: .*/avx512' serial
