package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class ParcelTest {
    @Test
    void keepsItsInsuredValue() {
        Parcel parcel = new Parcel();
        parcel.insure(500);
        assertEquals(500, parcel.getInsuredValue());
    }
}
